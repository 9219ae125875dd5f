use std::num::NonZeroUsize;

use burn::Tensor;
use burn::nn::loss::CrossEntropyLossConfig;
use burn::optim::momentum::MomentumConfig;
use burn::optim::{GradientsParams, SgdConfig};
use burn::tensor::activation::{log_sigmoid, log_softmax, relu, sigmoid};
use burn::tensor::{Device, Int};
use burn_rbm_kernels::{Noise, Thinning};

use crate::network::{Dense, Net, Network};
use crate::primitives::{Portable, Primitives, with_primitives};
use crate::tensors::values;
use crate::testing::{Plain, assert_close, default_device, mixed_rows, mixed_stack};
use crate::{
    Activation, Backend, DbnConfig, DeepClassifier, EarlyStopping, Error, FineTunerConfig,
    Labelled, Schedule, Stop, Units,
};

on_every_backend!(
    backpropagation_under_dropout_equals_autodiff,
    fine_tuning_equals_burns_sgd_on_the_cross_entropy,
);

fn all_values(layers: Vec<Dense>) -> Vec<f32> {
    (layers
        .into_iter()
        .flat_map(|layer| [layer.weight, layer.bias])
        .flat_map(values))
    .collect()
}

/// An autoencoder of all three kinds of input, with all three activations.
fn backpropagation_under_dropout_equals_autodiff(device: &Device) {
    let rows = mixed_rows(0, 6).tensor(device);
    let both = [Activation::Relu, Activation::Sigmoid];
    for &hidden in &both[..if Backend::is_cpu(device) { 2 } else { 1 }] {
        let model = mixed_stack(Units::Bernoulli, device).unroll();
        let model = model
            .with_activations(hidden, Activation::Identity, &rows)
            .unwrap()
            .randomized(1);
        let mask = |index| Thinning {
            keep: 0.8,
            scale: 1.25,
            fill: 0.0,
            noise: Noise::new(index),
        };
        let masks = Vec::from_iter((0..6).map(|index| (index != 3).then(|| mask(index))));
        let found = with_primitives!(device, |ops| {
            let net = Net::new(ops.clone(), &model, model.plain_layers());
            let inputs = net.load_rows(rows.clone());
            let gradients = net.gradients(inputs.clone(), &inputs, &masks, 1);
            let dense =
                (gradients.into_iter().zip(&net.layers[1..])).map(|(gradient, layer)| Dense {
                    weight: ops.unload(&ops.densify(&gradient.weight, &layer.weight)),
                    bias: ops.unload(&ops.densify(&gradient.bias, &layer.bias)),
                });
            all_values(dense.collect())
        });

        let leaves = model.plain_layers().into_iter();
        let leaves = Vec::from_iter(
            leaves.map(|layer| layer.map(|tensor| tensor.autodiff().require_grad())),
        );
        let [means, deviations] = model.encoder().standardization().unwrap().plain_rows();
        let targets = ((rows.clone() - means) / deviations).autodiff();
        let mut outputs = targets.clone();
        for (index, (layer, mask)) in leaves.iter().zip(&masks).enumerate() {
            if let Some(mask) = mask {
                outputs = outputs.clone()
                    * Portable::new(device)
                        .thin(&Tensor::ones(outputs.dims(), device), *mask)
                        .autodiff();
            }
            outputs = match (layer.forward(outputs), index, hidden) {
                (inputs, 2 | 5, _) => inputs,
                (inputs, _, Activation::Relu) => relu(inputs),
                (inputs, ..) => sigmoid(inputs),
            };
        }
        let part =
            |first, count| [&outputs, &targets].map(|all| all.clone().narrow(1, first, count));
        let ([logits, bits], [reals, wanted], [scores, levels]) =
            (part(0, 2), part(2, 2), part(4, 3));
        let loss = (reals - wanted).square().sum() * 0.5
            - (log_sigmoid(-logits.clone()) + logits * bits).sum()
            - (log_softmax(scores, 1) * levels).sum();
        let gradients = (loss / 6.0).backward();
        let expected = leaves
            .into_iter()
            .skip(1)
            .map(|layer| layer.map(|leaf| leaf.grad(&gradients).unwrap()));
        assert_close(&found, &all_values(expected.collect()), 1e-4);
    }
}

fn fine_tuning_equals_burns_sgd_on_the_cross_entropy(device: &Device) {
    let (own, classes) = (device.clone().autodiff(), [0, 2, 1, 1, 0, 2]);
    let rows = mixed_rows(1, 6).tensor(&own);
    let start = DeepClassifier::new(mixed_stack(Units::Bernoulli, &own).encoder(), 3).unwrap();
    let config = FineTunerConfig::new()
        .with_epochs(3)
        .with_learning_rate(Some(0.8))
        .with_schedule(Schedule::Constant);
    let data = Labelled::new(&rows, &classes).unwrap();
    let found = config
        .init()
        .unwrap()
        .fit_classifier(start.clone(), data)
        .unwrap()
        .into_model();

    let momentum = MomentumConfig::new().with_momentum(0.9).with_dampening(0.0);
    let (mut model, mut optimizer) = (start, SgdConfig::new().with_momentum(Some(momentum)).init());
    let targets = Tensor::<1, Int>::from_ints(classes.map(|class| class as i32), &own);
    for _ in 0..3 {
        let loss = CrossEntropyLossConfig::new().init(&own);
        let loss = loss.forward(model.logits(rows.clone()).unwrap(), targets.clone());
        let gradients = GradientsParams::from_grads(loss.backward(), &model);
        model = optimizer.step(0.8, model, gradients);
    }
    assert_close(
        &all_values(found.plain_layers()),
        &all_values(model.plain_layers()),
        1e-5,
    );
    assert!(found.head().weight.val().is_require_grad());
}

/// The parity of three bits, which no linear layer can tell.
fn parity(device: &Device) -> (Tensor<2>, Vec<usize>, DeepClassifier) {
    let rows = crate::testing::states(3).tensor(device);
    let encoder = DbnConfig::new(3, vec![70, 20])
        .init(device)
        .unwrap()
        .encoder();
    let encoder = encoder
        .with_activation(Activation::Relu, &rows)
        .unwrap()
        .randomized(0);
    let classes = (0..8u32).map(|row| row.count_ones() as usize % 2).collect();
    (rows, classes, DeepClassifier::new(encoder, 2).unwrap())
}

#[test]
fn frozen_layers_stay_while_the_others_learn_within_their_limit() {
    let (rows, classes, start) = parity(&default_device());
    let data = Labelled::new(&rows, &classes).unwrap();
    let config = FineTunerConfig::new()
        .with_epochs(300)
        .with_frozen(1)
        .with_learning_rate(Some(0.1))
        .with_dropout(0.05)
        .with_max_norm(Some(2.0));
    let fit = |threads| {
        crate::set_threads(NonZeroUsize::new(threads).unwrap());
        config
            .init()
            .unwrap()
            .fit_classifier(start.clone(), data)
            .unwrap()
            .into_model()
    };
    let model = fit(1);
    assert_eq!(
        all_values(model.plain_layers()),
        all_values(fit(3).plain_layers())
    );
    assert_eq!(model.error(data).unwrap(), 0.0);
    let [before, after] = [&start, &model].map(|model| model.plain_layers());
    assert_eq!(
        all_values(before[..1].to_vec()),
        all_values(after[..1].to_vec())
    );
    let norms = values(after[2].weight.clone().square().sum_dim(0).sqrt());
    assert_close(&norms, &[2.0; 2], 1e-3);
}

#[test]
fn weight_decay_alone_shrinks_what_has_no_gradient() {
    let (rows, classes, start) = parity(&default_device());
    // The head starts at zero, so in the first step nothing else reaches the layers below it.
    let config = FineTunerConfig::new()
        .with_epochs(1)
        .with_weight_decay(2.0)
        .with_learning_rate(Some(0.1));
    let trained = config
        .init()
        .unwrap()
        .fit_classifier(start.clone(), Labelled::new(&rows, &classes).unwrap());
    let [before, after] =
        [&start, trained.unwrap().model()].map(|model| model.plain_layers().remove(1));
    assert_close(&values(after.weight), &values(before.weight * 0.8), 1e-6);
}

#[test]
fn a_run_stops_early_or_diverges_with_its_best_model() {
    let device = default_device();
    let (rows, other) = (
        Plain::binary(0, [8, 6], 0.5).tensor(&device),
        Plain::binary(1, [8, 6], 0.5).tensor(&device),
    );
    let start = DbnConfig::new(6, vec![9, 4])
        .init(&device)
        .unwrap()
        .unroll()
        .randomized(0);
    let config = FineTunerConfig::new()
        .with_epochs(5000)
        .with_learning_rate(Some(0.1))
        .with_early_stopping(Some(EarlyStopping::new(5)));
    assert!(matches!(
        config.init().unwrap().fit_autoencoder(start.clone(), &rows),
        Err(Error::NoValidation)
    ));
    let trained = (config.init().unwrap().with_validation(&other))
        .fit_autoencoder(start.clone(), &rows)
        .unwrap();
    let best = trained
        .history()
        .iter()
        .filter_map(|epoch| epoch.validation)
        .fold(f64::MAX, f64::min);
    let residuals = Plain::from_tensor(trained.model().reconstruct(other.clone()).unwrap() - other);
    assert_close(
        &[residuals.map(|each| each * each).sum() / 8.0],
        &[best],
        1e-5,
    );
    assert_eq!(trained.stop(), Stop::Early);

    let wild = FineTunerConfig::new()
        .with_learning_rate(Some(1e9))
        .init()
        .unwrap();
    let last_good = wild
        .keeping_last_good()
        .fit_autoencoder(start, &rows)
        .unwrap();
    assert!(last_good.stop() == Stop::Diverged && last_good.model_epoch() == 0);
}

#[test]
fn wrong_settings_and_data_are_refused() {
    let (rows, classes, model) = parity(&default_device());
    let fit = |config: FineTunerConfig, rows: &Tensor<2>, classes: &[usize]| {
        let outcome = config
            .init()
            .and_then(|tuner| tuner.fit_classifier(model.clone(), Labelled::new(rows, classes)?));
        outcome.unwrap_err().to_string()
    };
    let config = FineTunerConfig::new;
    for (error, phrase) in [
        (fit(config().with_dropout(1.0), &rows, &classes), "dropout"),
        (fit(config().with_frozen(3), &rows, &classes), "3 of 2"),
        (
            fit(config().with_batch_size(0), &rows, &classes),
            "batch size",
        ),
        (fit(config(), &rows, &[2; 8]), "a class"),
        (
            fit(config(), &(rows.clone() * 2.0), &classes),
            "from 0 to 1",
        ),
        (
            fit(config(), &rows.clone().narrow(1, 0, 2), &classes),
            "3 columns",
        ),
    ] {
        assert!(error.contains(phrase), "{error}");
    }
}
