//! The oracle of a convolutional network is one made of burn's own modules.

use burn::Tensor;
use burn::module::Module;
use burn::nn::conv::{Conv2d, Conv2dConfig};
use burn::nn::loss::CrossEntropyLossConfig;
use burn::nn::pool::MaxPool2dConfig;
use burn::nn::{Linear, LinearConfig};
use burn::optim::{GradientsParams, SgdConfig};
use burn::tensor::activation::relu;
use burn::tensor::{Device, Int};

use crate::network::Network;
use crate::tensors::values;
use crate::testing::{COLOUR, assert_close, colour_rows, conv_stack, default_device};
use crate::{Activation, DeepClassifier, FineTunerConfig, Labelled, Model, Output, Schedule};

on_every_backend!(backpropagation_through_both_poolings_equals_autodiff);

#[derive(Module, Debug)]
struct Own {
    first: Conv2d,
    second: Conv2d,
    dense: Linear,
}

#[test]
fn an_encoder_starts_burns_own_convolutions() {
    let device = default_device();
    let rows = colour_rows(1, 6).tensor(&device);
    let stack = conv_stack(&device);
    let features = values(stack.hidden_probs(rows.clone()).unwrap());
    assert_close(
        &values(stack.encoder().forward(rows.clone()).unwrap()),
        &features,
        1e-5,
    );
    let model = Model::from(stack.clone());
    let batches = model.outputs(&rows, Output::Features).unwrap();
    assert_close(
        &Vec::from_iter(batches.flat_map(|batch| values(batch.unwrap()))),
        &features,
        1e-5,
    );

    let encoder = stack
        .encoder()
        .with_activation(Activation::Relu, &rows)
        .unwrap();
    let mut own = Own {
        first: Conv2dConfig::new([2, 3], [3, 3]).init(&device),
        second: Conv2dConfig::new([3, 4], [2, 2]).init(&device),
        dense: LinearConfig::new(16, 5).init(&device),
    };
    assert!(
        encoder
            .initialize_convolutions([&mut own.second, &mut own.first])
            .is_err()
    );
    encoder
        .initialize_convolutions([&mut own.first, &mut own.second])
        .unwrap();
    encoder.initialize([&mut own.dense]).unwrap();
    let pictures = rows
        .clone()
        .reshape([6, COLOUR.height, COLOUR.width, 2])
        .permute([0, 3, 1, 2]);
    let pool = MaxPool2dConfig::new([2, 2]).with_strides([2, 2]).init();
    let maps = relu(
        own.second
            .forward(relu(pool.forward(own.first.forward(pictures)))),
    );
    let expected = values(relu(own.dense.forward(maps.flatten::<2>(1, 3))));
    assert_close(&values(encoder.forward(rows).unwrap()), &expected, 1e-4);
    assert_close(&expected, &features, 0.3);
}

fn backpropagation_through_both_poolings_equals_autodiff(device: &Device) {
    let (own, classes) = (device.clone().autodiff(), [0, 2, 1, 1]);
    let rows = colour_rows(1, 4).tensor(&own);
    let targets = Tensor::<1, Int>::from_ints(classes.map(|class| class as i32), &own);
    let config = FineTunerConfig::new()
        .with_epochs(2)
        .with_momentum(0.0)
        .with_learning_rate(Some(0.8))
        .with_schedule(Schedule::Constant);
    for activation in [Activation::Sigmoid, Activation::Relu] {
        let encoder = conv_stack(&own)
            .encoder()
            .with_activation(activation, &rows)
            .unwrap();
        let mut model = DeepClassifier::new(encoder, 3).unwrap();
        let found = config
            .init()
            .unwrap()
            .fit_classifier(model.clone(), Labelled::new(&rows, &classes).unwrap());
        let mut optimizer = SgdConfig::new().init();
        for _ in 0..2 {
            let loss = CrossEntropyLossConfig::new().init(&own);
            let loss = loss.forward(model.logits(rows.clone()).unwrap(), targets.clone());
            let gradients = GradientsParams::from_grads(loss.backward(), &model);
            model = optimizer.step(0.8, model, gradients);
        }
        let all = |model: &DeepClassifier| {
            Vec::from_iter(
                model
                    .plain_layers()
                    .into_iter()
                    .flat_map(|layer| layer.both())
                    .flat_map(values),
            )
        };
        assert_close(&all(found.unwrap().model()), &all(&model), 1e-5);
    }
}
