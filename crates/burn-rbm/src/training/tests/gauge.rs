//! The zero-sum gauge, against enumeration and a step that is projected by hand.

use burn::optim::AdamConfig;
use burn::tensor::Device;

use crate::regularizer::L1bConfig;
use crate::testing::{
    Exact, Plain, assert_close, default_device, layer_states, mixed_layer, parameter_values,
};
use crate::{Gauge, Rbm, TrainerConfig};

on_every_backend!(zero_sums_leave_the_distribution_as_it_is);

const HIDDEN: usize = 3;

fn model(device: &Device) -> Rbm {
    let exact = Exact::random(1, [mixed_layer().width(), HIDDEN], 1.0);
    exact.rbm(device).with_visible_layer(mixed_layer()).unwrap()
}

fn centred(weight: &Plain) -> Plain {
    let layer = mixed_layer();
    Plain::from_fn(weight.dims, |unit, column| {
        let group = layer.groups().iter().find(|group| group.contains(&unit));
        let mean = group.map_or(0.0, |group| {
            let sum: f64 = group.clone().map(|unit| weight.at(unit, column)).sum();
            sum / group.len() as f64
        });
        weight.at(unit, column) - mean
    })
}

fn zero_sums_leave_the_distribution_as_it_is(device: &Device) {
    let before = Exact::of(&model(device));
    let after = Exact::of(&model(device).with_zero_sums());
    assert_close(&after.weight.values, &centred(&before.weight).values, 1e-6);
    for state in layer_states(&mixed_layer()).rows() {
        assert_close(
            &[after.log_weight(state)],
            &[before.log_weight(state)],
            1e-5,
        );
    }
}

/// The penalty's gradient is the only one that leaves the gauge. So a centered step is the same as one
/// in which that gradient is projected before the biases follow it.
#[test]
fn a_step_takes_only_the_part_of_a_penalty_that_is_in_the_gauge() {
    const STRENGTH: f64 = 2.0;
    const RATE: f64 = 0.1;
    let device = default_device();
    let data = layer_states(&mixed_layer()).select(&[0, 3, 7, 8, 20, 31, 35]);
    let start = Exact::of(&model(&device).with_zero_sums());
    let [visible, _] = start.weight.dims;
    let slopes = centred(&Plain::from_fn(start.weight.dims, |unit, column| {
        let norm: f64 = (0..visible).map(|i| start.weight.at(i, column).abs()).sum();
        let weight = start.weight.at(unit, column);
        let sign = f64::from(weight > 0.0) - f64::from(weight < 0.0);
        STRENGTH * norm * sign / visible as f64
    }));

    for is_centered in [false, true] {
        let step = |strength| {
            let config = TrainerConfig::new()
                .with_epochs(1)
                .with_learning_rate(RATE)
                .with_centered(is_centered)
                .with_gauge(Some(Gauge::ZeroSum));
            let penalty = L1bConfig::new(strength).init().unwrap();
            let trainer = config.init().unwrap().with_regularizer(penalty);
            let trained = trainer.fit(model(&device), &data.tensor(&device));
            trained.unwrap().into_model()
        };
        let mut expected = Exact::of(&step(0.0));
        expected.weight = expected.weight.plus(&slopes, -RATE);
        if is_centered {
            let mean = Plain::from_fn([1, data.dims[0]], |_, _| 1.0 / data.dims[0] as f64);
            let inputs = data.times(&start.weight).plus(&start.hidden_bias, 1.0);
            let hidden_means = mean.times(&inputs.map(|input| 1.0 / (1.0 + (-input).exp())));
            let to_visible = hidden_means.times(&slopes.transposed());
            expected.visible_bias = expected.visible_bias.plus(&to_visible, RATE);
            let to_hidden = mean.times(&data).times(&slopes);
            expected.hidden_bias = expected.hidden_bias.plus(&to_hidden, RATE);
        }
        let expected = parameter_values(&expected.rbm(&device));
        assert_close(&parameter_values(&step(STRENGTH)), &expected, 1e-5);
    }
}

#[test]
fn one_of_burns_optimizers_stays_in_the_gauge() {
    let device = default_device();
    let data = layer_states(&mixed_layer()).select(&[0, 3, 7, 8, 20, 31, 35]);
    let config = TrainerConfig::new().with_gauge(Some(Gauge::ZeroSum));
    let trainer = config.init().unwrap();
    let trainer = trainer.with_optimizer(AdamConfig::new().init());
    let trained = trainer.fit(model(&device), &data.tensor(&device)).unwrap();
    let weight = Exact::of(trained.model()).weight;
    assert_close(&weight.values, &centred(&weight).values, 1e-6);
}
