//! The oracles are the dense RBM that a convolutional one unrolls to, enumeration and autodiff.

use burn::Tensor;
use burn::tensor::Device;
use burn_rbm_kernels::{Noise, Pooling};
use proptest::prelude::*;

use super::{ChannelOrder, ConvMachine, ConvRbm, ConvRbmConfig, PictureShape, Window};
use crate::primitives::{Portable, Primitives, with_primitives};
use crate::regularizer::SparsityConfig;
use crate::tensors::{log_sum_exp, total, values};
use crate::testing::{
    COLOUR, Plain, assert_close, colour_rows, default_device, random_conv, seeded, states,
};
use crate::{ConvStack, Model, Rbm, Sampler, Schedule, TrainerConfig, Units};

on_every_backend!(
    without_pooling_it_is_the_dense_rbm_that_it_unrolls_to,
    the_contrast_is_the_gradient_of_the_free_energy,
    each_form_of_the_primitives_gives_the_same,
);

/// A hidden unit for each filter and each place, line after line.
fn unrolled(rbm: &ConvRbm) -> Rbm {
    let (shape, size) = (rbm.window().input(), rbm.window().size());
    let [down, across] = [shape.height, shape.width].map(|side| side + 1 - size);
    let [filters, visible, hidden] = [
        values(rbm.weight()),
        values(rbm.visible_bias()),
        values(rbm.hidden_bias()),
    ];
    let channels = Vec::from_iter(shape.column_channels());
    let dims = [shape.values(), rbm.filters() * down * across];
    let weight = Plain::from_fn(dims, |column, unit| {
        let pixel = match shape.order {
            ChannelOrder::First => column % (shape.height * shape.width),
            ChannelOrder::Last => column / shape.channels,
        };
        let y = (pixel / shape.width).wrapping_sub(unit / across % down);
        let x = (pixel % shape.width).wrapping_sub(unit % across);
        match y < size && x < size {
            true => filters[((unit / (down * across) * shape.channels + channels[column]) * size
                + y)
                * size
                + x]
                .into(),
            false => 0.0,
        }
    });
    let device = &rbm.device();
    let row = |length, value: &dyn Fn(usize) -> f32| {
        Plain::from_fn([1, length], |_, at| value(at).into())
            .tensor(device)
            .squeeze_dim(0)
    };
    let biases = [
        row(dims[0], &|column| visible[channels[column]]),
        row(dims[1], &|unit| hidden[unit / (down * across)]),
    ];
    let dense =
        Rbm::from_parameters(weight.tensor(device), biases[0].clone(), biases[1].clone()).unwrap();
    let dense = dense
        .with_visible_layer(rbm.visible_layer().clone())
        .unwrap();
    match rbm.standardization() {
        Some(scaling) => dense
            .with_standardization(scaling.means(), scaling.deviations())
            .unwrap(),
        None => dense,
    }
}

fn without_pooling_it_is_the_dense_rbm_that_it_unrolls_to(device: &Device) {
    let first = PictureShape {
        order: ChannelOrder::First,
        ..COLOUR
    };
    for (shape, units, rows) in [
        (
            first,
            Units::Bernoulli,
            Plain::binary(0, [5, COLOUR.values()], 0.4),
        ),
        (COLOUR, Units::Gaussian, colour_rows(0, 5)),
    ] {
        let rows = rows.tensor(device);
        let config = ConvRbmConfig::new(shape, 3, 4)
            .with_pool(Some(1))
            .with_visible_units(units);
        let rbm = random_conv(config, 0.4, device)
            .with_base_rates_of(&rows)
            .unwrap();
        let dense = unrolled(&rbm);
        let same = |own: Tensor<2>, of_dense: Tensor<2>| {
            assert_close(&values(own), &values(of_dense), 1e-4)
        };
        same(
            rbm.hidden_probs(rows.clone()).unwrap(),
            dense.hidden_probs(rows.clone()).unwrap(),
        );
        same(
            rbm.reconstruct(rows.clone()).unwrap(),
            dense.reconstruct(rows.clone()).unwrap(),
        );
        let [own, of_dense] =
            [rbm.free_energy(rows.clone()), dense.free_energy(rows)].map(|energies| {
                let energies = energies.unwrap().unsqueeze::<2>();
                (energies.clone() - energies.mean_dim(1)) / 10.0
            });
        same(own, of_dense);
    }
}

/// The dense model's hidden states with at most one unit on in each block of a 2 × 4 map.
#[test]
fn pooling_allows_one_unit_of_a_block_as_enumeration_does() {
    let device = default_device();
    let rbm = random_conv(
        ConvRbmConfig::new(PictureShape::grey(3, 5), 1, 2),
        1.5,
        &device,
    );
    let rows = Plain::binary(1, [6, 15], 0.5);
    let dense = unrolled(&rbm);
    let inputs = rows.times(&Plain::from_tensor(dense.weight()));
    let [visible_bias, hidden_bias] = [rbm.visible_bias(), rbm.hidden_bias()].map(total);
    let on = |state: &[f64], block: usize| {
        [0, 1, 4, 5]
            .map(|unit| state[unit + 2 * block])
            .iter()
            .sum::<f64>()
    };
    let all = states(8);
    let allowed = Vec::from_iter(
        all.rows()
            .filter(|state| on(state, 0) <= 1.0 && on(state, 1) <= 1.0),
    );
    let (mut energies, mut pooled) = (Vec::new(), Vec::new());
    for (row, inputs) in rows.rows().zip(inputs.rows()) {
        let log = |state: &&[f64]| {
            state
                .iter()
                .zip(inputs)
                .map(|(unit, input)| unit * (input + hidden_bias))
                .sum::<f64>()
        };
        let logs = Vec::from_iter(allowed.iter().map(log));
        let log_sum = log_sum_exp(&logs);
        energies.push(-log_sum - visible_bias * row.iter().sum::<f64>());
        let share = |block| {
            allowed
                .iter()
                .zip(&logs)
                .map(|(state, log)| on(state, block) * (log - log_sum).exp())
                .sum::<f64>()
        };
        pooled.extend([0, 1].map(share));
    }
    let rows = rows.tensor(&device);
    assert_close(
        &values(rbm.free_energy(rows.clone()).unwrap()),
        &energies,
        1e-5,
    );
    assert_close(&values(rbm.hidden_probs(rows).unwrap()), &pooled, 1e-5);
}

fn the_contrast_is_the_gradient_of_the_free_energy(device: &Device) {
    let rbm = random_conv(ConvRbmConfig::new(COLOUR, 3, 3), 0.7, device);
    let [data, model] =
        [1, 2].map(|seed| Plain::binary(seed, [4, COLOUR.values()], 0.4).tensor(device));
    let found = with_primitives!(device, |ops| {
        let machine = rbm.machine(ops.clone());
        let [data, model] = [&data, &model].map(|rows| machine.phase(machine.load(rows.clone())));
        machine
            .contrast(&data, &model)
            .map(|matrix| ops.unload(&matrix))
    });

    let leaves = rbm
        .plain_tensors()
        .map(|tensor| tensor.autodiff().require_grad());
    let machine = ConvMachine::new(
        Portable::new(&device.clone().autodiff()),
        &rbm,
        leaves.clone(),
    );
    let energy = |rows: Tensor<2>| machine.free_energy(&rows.autodiff()).mean();
    let gradients = (energy(data) - energy(model)).backward();
    for ((found, leaf), places) in found.zip(leaves).all().zip([36.0, 72.0, 36.0]) {
        assert_close(
            &values(found * places),
            &values(leaf.grad(&gradients).unwrap()),
            1e-4,
        );
    }
}

fn results<P: Primitives>(ops: &P, window: Window, filters: usize, seed: u64) -> Vec<f32> {
    let cuts = window.cuts(filters);
    let load = |seed, dims| ops.load(Plain::signed(seed, dims, 3.0).tensor(ops.device()));
    let patches = ops.gather(&load(seed, [3, window.input().values()]), &cuts.patches);
    let [places, _] = ops.dims(&patches);
    // Whole numbers tie for the maximum.
    let maps = ops.load(ops.unload(&load(seed ^ 1, [places, filters])).round());
    let probs = ops.block_probs(maps.clone(), &load(seed ^ 2, [1, filters]), cuts.block);
    let slopes = load(seed ^ 3, [places / cuts.block, filters]);
    let all = [
        ops.scatter(&patches, &cuts.patches),
        ops.scatter(&slopes, &cuts.pooled),
        ops.block_draw(&probs, cuts.block, Noise::new(seed)),
        ops.pool(&probs, cuts.block, Pooling::Sum),
        ops.pool(&maps, cuts.block, Pooling::Max),
        ops.unpool(&slopes, maps, Pooling::Max),
        ops.unpool(&slopes, probs.clone(), Pooling::Sum),
        patches,
        probs,
    ];
    all.iter()
        .flat_map(|matrix| values(ops.unload(matrix)))
        .collect()
}

fn each_form_of_the_primitives_gives_the_same(device: &Device) {
    let window = Window::new(COLOUR, 3, 2).unwrap();
    let expected = with_primitives!(&default_device(), |ops| results(&ops, window, 5, 0));
    assert_close(
        &results(&Portable::new(device), window, 5, 0),
        &expected,
        1e-5,
    );
    assert_close(
        &with_primitives!(device, |ops| results(&ops, window, 5, 0)),
        &expected,
        1e-5,
    );
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_kernels_agree_with_the_tensors_at_any_size(
        channels in 1..6usize, size in 1..6usize, pool in 1..4usize, spare in [0..7usize, 0..7usize], filters in 1..140usize, seed: u64,
    ) {
        let [height, width] = spare.map(|spare| size + pool - 1 + spare);
        let window = Window::new(PictureShape { channels, ..PictureShape::grey(height, width) }, size, pool).unwrap();
        let device = &default_device();
        let expected = results(&Portable::new(device), window, filters, seed);
        assert_close(&with_primitives!(device, |ops| results(&ops, window, filters, seed)), &expected, 1e-5);
    }
}

#[test]
fn a_shifted_picture_repeats_its_edge() {
    let shape = PictureShape {
        height: 2,
        width: 3,
        ..COLOUR
    };
    let columns = Vec::from_iter(shape.shifted([1, -1]).columns());
    assert_eq!(columns, [6, 7, 6, 7, 8, 9].repeat(2));
}

#[test]
fn a_block_is_drawn_by_its_probabilities() {
    let device = &default_device();
    let probs = [0.1, 0.0, 0.5, 0.25];
    let rows = Plain::from_fn([4 * 500, 20], |row, _| probs[row % 4]).tensor(device);
    let drawn = with_primitives!(device, |ops| ops.unload(&ops.block_draw(
        &ops.load(rows),
        4,
        Noise::new(0)
    )));
    let drawn = drawn.reshape([500, 4, 20]);
    assert_eq!(total(drawn.clone().sum_dim(1).max()), 1.0);
    assert_close(&values(drawn.mean_dim(0).mean_dim(2)), &probs, 0.015);
}

/// Lines of a 3 × 4 picture are on or off as a whole, so the best likelihood is `−3 ln 2`.
#[test]
fn training_raises_the_exact_likelihood_and_sparsity_holds_its_target() {
    let device = default_device();
    let lines =
        Plain::from_fn([64, 12], |row, pixel| (row >> (pixel / 4) & 1) as f64).tensor(&device);
    let first = ConvRbmConfig::new(PictureShape::grey(3, 4), 6, 2)
        .with_pool(Some(1))
        .init(&device)
        .unwrap();
    let config = (TrainerConfig::new()
        .with_epochs(100)
        .with_batch_size(16)
        .with_gibbs_steps(3))
    .with_learning_rate(0.3)
    .with_momentum(0.9)
    .with_schedule(Schedule::Linear)
    .with_centered(true);
    let rbm = config
        .init()
        .unwrap()
        .fit_conv(first.clone(), &lines)
        .unwrap()
        .into_model();
    let logs = values(-rbm.free_energy(states(12).tensor(&device)).unwrap());
    let log_z = log_sum_exp(&Vec::from_iter(logs.into_iter().map(f64::from)));
    let likelihood = -total(rbm.free_energy(lines.clone()).unwrap().mean()) - log_z;
    assert!(
        likelihood > -4.0,
        "{likelihood}, where independent pixels have −8.3"
    );

    let sparsity = SparsityConfig::new(5.0).with_target(0.3).init().unwrap();
    let trainer = config
        .with_epochs(30)
        .with_learning_rate(0.05)
        .init()
        .unwrap()
        .with_regularizer(sparsity);
    let rbm = trainer.fit_conv(first, &lines).unwrap().into_model();
    assert_close(
        &values(rbm.hidden_probs(lines).unwrap().mean()),
        &[0.3],
        0.03,
    );
}

#[test]
fn a_layer_whose_filters_are_multiples_of_one_has_learned_nothing() {
    let device = default_device();
    let pictures = Plain::binary(0, [50, 25], 0.5).tensor(&device);
    // Each filter reads one pixel of its window.
    for (pixels, live) in [(1, 0), (2, 1), (4, 1)] {
        let config = ConvRbmConfig::new(PictureShape::grey(5, 5), 4, 2);
        let rbm = config.init(&device).unwrap();
        let weight = |pixel, filter: usize| 4.0 * f64::from(pixel == filter % pixels);
        let mut tensors = rbm.plain_tensors();
        tensors.weight = Plain::from_fn([4, 4], weight).tensor(&device);
        let rbm = rbm.with_tensors(tensors);
        assert!((rbm.directions() - pixels as f64).abs() < 1e-5);
        let model = Model::from(ConvStack::new(vec![rbm], Vec::new()).unwrap());
        assert_eq!(model.live_depth(&pictures).unwrap(), live);
    }
}

#[test]
fn what_does_not_fit_is_refused() {
    let device = default_device();
    let config = |size| ConvRbmConfig::new(PictureShape::grey(4, 6), 2, size);
    let refusal = |config: ConvRbmConfig| config.init(&device).unwrap_err().to_string();
    assert!(refusal(config(5)).contains("4 × 6"));
    assert!(refusal(config(4).with_pool(Some(2))).contains("4 × 6"));
    assert!(refusal(config(0)).contains("size"));
    assert!(refusal(config(3).with_visible_units(Units::Count)).contains("convolutional"));
    let rbm = config(4).init(&device).unwrap();
    assert_eq!(rbm.window().pool(), 1);
    let trainer = TrainerConfig::new()
        .with_sampler(Sampler::Pcd)
        .init()
        .unwrap();
    let outcome = trainer.fit_conv(rbm, &Plain::binary(0, [3, 24], 0.5).tensor(&device));
    assert!(
        outcome
            .unwrap_err()
            .to_string()
            .contains("persistent chains")
    );
}
