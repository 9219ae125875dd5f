//! Dropout, DropConnect and the max-norm.

use burn::optim::SgdConfig;
use burn::tensor::Device;

use crate::tensors::values;
use crate::testing::{
    Exact, Plain, assert_close, default_device, gradient_values, parameter_values,
};
use crate::{
    ClassRbm, ContrastiveDivergenceConfig, Labelled, Objective, Rbm, Sampler, TrainerConfig, Units,
    VisibleLayer,
};

on_every_backend!(
    dropout_averages_the_gradients_of_the_thinned_models,
    dropconnect_steps_as_the_masked_model_does,
    the_max_norm_shrinks_only_the_columns_above_it,
);

fn dropout_averages_the_gradients_of_the_thinned_models(device: &Device) {
    let (exact, data) = (
        Exact::random(1, [4, 3], 2.5),
        Plain::binary(2, [20_000, 4], 0.3),
    );
    let (rbm, shares) = (exact.rbm(device), Exact::histogram(&data));
    let mut expected = vec![0.0; 19];
    for mask in 0..8u32 {
        let mut thinned = exact.clone();
        thinned.hidden_bias = Plain::from_fn([1, 3], |_, unit| {
            if mask >> unit & 1 == 1 {
                exact.hidden_bias.at(0, unit)
            } else {
                -40.0
            }
        });
        let chance =
            0.7f64.powi(mask.count_ones() as i32) * 0.3f64.powi(3 - mask.count_ones() as i32);
        for (sum, value) in expected
            .iter_mut()
            .zip(thinned.contrast(&thinned.after_gibbs(&shares, 2), &shares))
        {
            *sum += chance * value;
        }
    }
    let config = ContrastiveDivergenceConfig::new()
        .with_gibbs_steps(2)
        .with_dropout(0.3);
    let gradients = config
        .init()
        .unwrap()
        .gradients(&rbm, data.tensor(device))
        .unwrap();
    assert_close(&gradient_values(&gradients, &rbm), &expected, 0.016);
}

#[test]
fn a_dropped_unit_takes_no_part_in_a_step_of_any_kind() {
    let device = default_device();
    let (exact, inputs) = (
        Exact::random(3, [6, 400], 0.2),
        Plain::from_fn([1, 4], |_, _| 0.5).tensor(&device),
    );
    let layer = VisibleLayer::binary(4).then(Units::Categorical, 2);
    let model =
        ClassRbm::from_joint(exact.rbm(&device).with_visible_layer(layer).unwrap()).unwrap();
    for (sampler, objective) in [
        (Sampler::Pcd, Objective::Generative),
        (Sampler::Cd, Objective::Discriminative),
        (Sampler::Cd, Objective::Hybrid(1.0)),
    ] {
        let config = TrainerConfig::new()
            .with_epochs(1)
            .with_sampler(sampler)
            .with_dropout(0.25);
        let trained = config
            .init()
            .unwrap()
            .fit_classifier(
                model.clone(),
                Labelled::new(&inputs, &[1]).unwrap(),
                objective,
            )
            .unwrap();
        let [before, after] =
            [&exact, &Exact::of(trained.model().joint())].map(|each| each.weight.transposed());
        let untouched = before
            .rows()
            .zip(after.rows())
            .filter(|(before, after)| before == after)
            .count();
        assert!((65..135).contains(&untouched), "{objective:?}: {untouched}");
    }
}

#[test]
fn after_dropout_only_the_reconstruction_is_scaled() {
    let device = default_device();
    let data = Plain::binary(5, [10, 6], 0.5);
    let trainer = TrainerConfig::new()
        .with_epochs(1)
        .with_dropout(0.75)
        .init()
        .unwrap();
    let trained = trainer
        .fit(
            Exact::random(4, [6, 4], 2.0).rbm(&device),
            &data.tensor(&device),
        )
        .unwrap();
    let (rbm, exact) = (trained.model(), Exact::of(trained.model()));
    let logistic = |a: f64| 1.0 / (1.0 + (-a).exp());
    let probs = data
        .times(&exact.weight)
        .plus(&exact.hidden_bias, 1.0)
        .map(logistic);
    let means = (probs.map(|p| 0.25 * p).times(&exact.weight.transposed()))
        .plus(&exact.visible_bias, 1.0)
        .map(logistic);
    assert_close(
        &values(rbm.hidden_probs(data.tensor(&device)).unwrap()),
        &probs.values,
        1e-6,
    );
    assert_close(
        &values(rbm.reconstruct(data.tensor(&device)).unwrap()),
        &means.values,
        1e-6,
    );
    let figures = rbm.evaluate(&data.tensor(&device)).unwrap();
    let expected = [
        means.plus(&data, -1.0).map(|error| error * error).sum() / 10.0,
        probs.map(|p| f64::from(p > 0.5)).sum() / 10.0,
        trained.history()[0].train,
    ];
    assert_close(
        &[
            figures.squared_error,
            figures.active_units,
            figures.cross_entropy,
        ],
        &expected,
        1e-5,
    );
}

fn dropconnect_steps_as_the_masked_model_does(device: &Device) {
    let (exact, data) = (
        Exact::random(6, [30, 20], 0.3),
        Plain::uniform(7, [5, 30]).tensor(device),
    );
    let step = |exact: &Exact, rate, centered| {
        let config = ContrastiveDivergenceConfig::new().with_dropconnect(rate);
        let (rbm, mut step) = (
            exact.rbm(device),
            config.with_centered(centered).init().unwrap(),
        );
        gradient_values(&step.gradients(&rbm, data.clone()).unwrap(), &rbm)
    };
    let [found, centered] = [false, true].map(|centered| step(&exact, 0.2, centered));
    let kept = Plain::from_fn([30, 20], |i, j| f64::from(found[i * 20 + j] != 0.0));
    assert_close(&[kept.sum() / 600.0], &[0.8], 0.06);

    // The model holds the mean weights, which are 0.8 of those that are present.
    let weight = Plain::from_fn([30, 20], |i, j| kept.at(i, j) * exact.weight.at(i, j) / 0.8);
    let masked = Exact { weight, ..exact };
    // Centered biases follow the weights' step, and so differ by the mask.
    for (found, is_centered) in [(&found[..], false), (&centered[..600], true)] {
        let mut expected = step(&masked, 0.0, is_centered);
        for (value, kept) in expected.iter_mut().zip(&kept.values) {
            *value *= 0.8 * *kept as f32;
        }
        assert_close(found, &expected[..found.len()], 1e-5);
    }
}

fn the_max_norm_shrinks_only_the_columns_above_it(device: &Device) {
    const LIMIT: f64 = 1.4;
    let (rbm, data) = (
        Exact::random(8, [6, 9], 1.0).rbm(device),
        Plain::binary(9, [10, 6], 0.5).tensor(device),
    );
    let config = |limit| TrainerConfig::new().with_epochs(1).with_max_norm(limit);
    let fit =
        |trainer: crate::Trainer| -> Rbm { trainer.fit(rbm.clone(), &data).unwrap().into_model() };
    let free = fit(config(None).init().unwrap());
    let mut exact = Exact::of(&free);
    let norms: Vec<f64> = (exact.weight.transposed().rows())
        .map(|column| column.iter().map(|w| w * w).sum::<f64>().sqrt())
        .collect();
    assert!(norms.iter().any(|&norm| norm > LIMIT) && norms.iter().any(|&norm| norm < LIMIT));
    exact.weight = Plain::from_fn([6, 9], |i, j| {
        exact.weight.at(i, j) * (LIMIT / norms[j]).min(1.0)
    });

    let limited = || config(Some(LIMIT)).init().unwrap();
    for found in [
        fit(limited()),
        fit(limited().with_optimizer(SgdConfig::new().init())),
        free.with_max_norm(LIMIT).unwrap(),
    ] {
        assert_close(
            &parameter_values(&found),
            &parameter_values(&exact.rbm(device)),
            1e-6,
        );
    }
}

#[test]
fn rates_and_limits_out_of_range_are_errors() {
    let config = TrainerConfig::new;
    for config in [
        config().with_dropout(1.0),
        config().with_dropconnect(-0.1),
        config().with_max_norm(Some(0.0)),
        config().with_max_norm(Some(f64::NAN)),
    ] {
        assert!(config.init().is_err(), "{config:?}");
    }
}
