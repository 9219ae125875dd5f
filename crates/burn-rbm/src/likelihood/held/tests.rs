//! Each way to a row's `ln Z`, against sums and integrals in `f64`.

use std::f64::consts::TAU;

use burn::tensor::activation::{sigmoid, softplus};

use super::*;
use crate::primitives::with_primitives;
use crate::testing::{
    Exact, ExactGaussian, Plain, assert_close, default_device, layer_states, mixed_layer, states,
};
use crate::{Rbm, RbmConfig, UnitType, Units, VisibleLayer};

on_every_backend!(
    both_sums_are_those_over_every_state,
    gaussian_gaps_are_those_of_the_mixture
);

const BUDGET: Budget = Budget {
    work: 0.0,
    steps: 1000 * CHAINS,
};

/// A row for each set of missing variables, from none to all.
fn every_pattern(layer: &VisibleLayer, whole: &Plain) -> Plain {
    let variables = layer.variables().enumerate();
    let owners = Vec::from_iter(variables.flat_map(|(index, (_, span))| span.map(move |_| index)));
    let dims = [1 << layer.variables().count(), layer.width()];
    Plain::from_fn(dims, |row, unit| match row >> owners[unit] & 1 {
        1 => f64::NAN,
        _ => whole.at(7 * row % whole.dims[0], unit),
    })
}

fn found(rbm: &Rbm, rates: Option<&BaseRates>, rows: &Plain, way: Way) -> Vec<f64> {
    let device = rbm.device();
    let rows = PartialRows::new(rows.tensor(&device));
    let log_zs = with_primitives!(&device, |ops| {
        let held = Held::new(&rbm.machine(ops), rates, BUDGET, 1);
        match way {
            Way::OverGaps => held.sum_over_gaps(&rows),
            Way::OverHidden => held.sum_over_hidden(&rows),
            Way::Annealed => held.anneal(&rows, &mut Generator::new(0)),
        }
    });
    log_zs.iter().map(|log_z| log_z.value).collect()
}

/// A discrete model, rows with every pattern of gaps, and their `ln Z`.
fn discrete(device: &Device) -> (Rbm, Plain, Vec<f64>) {
    let layer = mixed_layer();
    let exact = Exact::random(1, [layer.width(), 4], 1.5);
    let all = layer_states(&layer);
    let rows = every_pattern(&layer, &all);
    let log_z = |row: &[f64]| {
        let fits = |state: &&[f64]| zip(row, *state).all(|(own, its)| own.is_nan() || own == its);
        let logs = all.rows().filter(fits).map(|state| exact.log_weight(state));
        log_sum_exp(&Vec::from_iter(logs))
    };
    let expected = rows.rows().map(log_z).collect();
    let rbm = exact.rbm(device).with_visible_layer(layer).unwrap();
    (rbm, rows, expected)
}

/// Given the hidden states a Gaussian unit is normal, so its integral is the height of its peak times
/// its width. Discrete gaps are summed.
fn mixture(model: &ExactGaussian, row: &[f64]) -> f64 {
    let are_real = Vec::from_iter(model.layer.are(Units::Gaussian));
    let all = layer_states(&model.layer);
    let fits = |state: &&[f64]| {
        (0..row.len()).all(|unit| match are_real[unit] {
            true => state[unit] == 0.0,
            false => row[unit].is_nan() || row[unit] == state[unit],
        })
    };
    let mut logs = Vec::new();
    for hidden in model.hidden_states().rows() {
        for state in all.rows().filter(fits) {
            let mut peak = state.to_vec();
            let mut log_width = 0.0;
            for unit in (0..row.len()).filter(|&unit| are_real[unit]) {
                peak[unit] = row[unit];
                if row[unit].is_nan() {
                    let terms = hidden.iter().enumerate();
                    let sent = terms.map(|(index, on)| on * model.linear.weight.at(unit, index));
                    let mean = model.linear.visible_bias.values[unit] + sent.sum::<f64>();
                    peak[unit] = model.means[unit] + model.deviations[unit] * mean;
                    log_width += (TAU.ln() + model.log_variances[unit]) / 2.0;
                    log_width += model.deviations[unit].ln();
                }
            }
            logs.push(log_width - model.energy(&peak, hidden));
        }
    }
    log_sum_exp(&logs)
}

fn gaussian(model: &ExactGaussian) -> (Plain, Vec<f64>) {
    let rows = every_pattern(&model.layer, &model.rows(3, 20));
    let expected = rows.rows().map(|row| mixture(model, row)).collect();
    (rows, expected)
}

fn both_sums_are_those_over_every_state(device: &Device) {
    let (rbm, rows, expected) = discrete(device);
    for way in [Way::OverGaps, Way::OverHidden] {
        assert_close(&found(&rbm, None, &rows, way), &expected, 1e-4);
    }
}

fn gaussian_gaps_are_those_of_the_mixture(device: &Device) {
    for model in ExactGaussian::cases() {
        let (rows, expected) = gaussian(&model);
        let found = found(&model.rbm(device), None, &rows, Way::OverHidden);
        assert_close(&found, &expected, 1e-4);
    }
}

#[test]
fn annealing_finds_the_same_from_either_base() {
    let device = default_device();
    let (rbm, rows, expected) = discrete(&device);
    let mut cases = vec![(rbm, rows, expected)];
    for model in ExactGaussian::cases() {
        let (rows, expected) = gaussian(&model);
        cases.push((model.rbm(&device), rows, expected));
    }
    for (rbm, rows, expected) in cases {
        let data = rows.tensor(&device);
        let rates = rbm.base_rates(&crate::WithGaps::new(&data)).unwrap();
        for rates in [None, Some(&rates)] {
            assert_close(&found(&rbm, rates, &rows, Way::Annealed), &expected, 0.15);
        }
    }
}

/// With the hidden units integrated out, `−F = b·v + Σⱼ (vW + c)ⱼ²/2 + ½·ln 2π`.
#[test]
fn gaussian_hidden_units_leave_the_gaps_to_be_summed_or_annealed() {
    let device = default_device();
    let exact = Exact::random(4, [4, 3], 0.7);
    let config = RbmConfig::new(4, 3).with_hidden_units(Some(Units::Gaussian));
    let rbm = config.init(&device).unwrap();
    let rbm = rbm.with_tensors(exact.rbm(&device).tensors());
    let all = states(4);
    let inputs = all.times(&exact.weight).plus(&exact.hidden_bias, 1.0);
    let linear = all.times(&exact.visible_bias.transposed());
    let log_weight = |state: usize| {
        let squares = (0..3).map(|unit| inputs.at(state, unit).powi(2) + TAU.ln());
        linear.values[state] + squares.sum::<f64>() / 2.0
    };
    let rows = every_pattern(&VisibleLayer::binary(4), &all);
    let log_z = |row: &[f64]| {
        let fits = |&state: &usize| (0..4).all(|i| row[i].is_nan() || row[i] == all.at(state, i));
        log_sum_exp(&Vec::from_iter((0..16).filter(fits).map(log_weight)))
    };
    let expected = Vec::from_iter(rows.rows().map(log_z));
    assert_close(&found(&rbm, None, &rows, Way::OverGaps), &expected, 1e-4);
    assert_close(&found(&rbm, None, &rows, Way::Annealed), &expected, 0.1);
}

#[test]
fn sums_that_span_several_batches_agree() {
    let device = default_device();
    let rbm = Exact::random(5, [14, 12], 0.8).rbm(&device);
    let rows = Plain::from_fn([3, 14], |row, unit| match unit < 12 - row {
        true => f64::NAN,
        false => (unit % 2) as f64,
    });
    let [over_gaps, over_hidden] =
        [Way::OverGaps, Way::OverHidden].map(|way| found(&rbm, None, &rows, way));
    assert_close(&over_gaps, &over_hidden, 1e-4);
}

/// 1 or 2, with `U = κx²`.
#[derive(Debug)]
struct Pair;

impl Pair {
    fn log_odds(inputs: Tensor<2>, shape: &[Tensor<2>]) -> Tensor<2> {
        inputs - shape[0].clone() * 3.0
    }
}

impl UnitType for Pair {
    fn potential(&self, values: Tensor<2>, shape: &[Tensor<2>]) -> Tensor<2> {
        values.square() * shape[0].clone()
    }

    fn log_partition(&self, inputs: Tensor<2>, shape: &[Tensor<2>]) -> Tensor<2> {
        softplus(Self::log_odds(inputs.clone(), shape), 1.0) + inputs - shape[0].clone()
    }

    fn mean(&self, inputs: Tensor<2>, shape: &[Tensor<2>]) -> Tensor<2> {
        sigmoid(Self::log_odds(inputs, shape)) + 1.0
    }

    fn draw(&self, inputs: Tensor<2>, shape: &[Tensor<2>], generator: &mut Generator) -> Tensor<2> {
        let uniforms = generator.uniform_like(&inputs);
        uniforms
            .lower(sigmoid(Self::log_odds(inputs, shape)))
            .float()
            + 1.0
    }

    fn initial_shape(&self) -> Vec<f32> {
        vec![0.2]
    }

    fn states(&self) -> Option<Vec<f32>> {
        Some(vec![1.0, 2.0])
    }
}

/// The sum over the gaps needs only the free energy, which other tests check.
#[test]
fn the_ways_agree_for_units_with_a_shape_on_both_sides() {
    let device = default_device();
    let layer = VisibleLayer::binary(1).then(Units::custom(&Pair), 3);
    let config = RbmConfig::for_layer(layer.clone(), 3);
    let config = config.with_hidden_units(Some(Units::custom(&Pair)));
    let rbm = config.init(&device).unwrap();
    let moved = |tensor: Tensor<2>| Plain::signed(1, tensor.dims(), 0.5).tensor(&device) + tensor;
    let rbm = rbm.clone().with_tensors(rbm.tensors().map(moved));
    let whole = states(4).plus(&Plain::from_fn([1, 4], |_, unit| f64::from(unit > 0)), 1.0);
    let rates = rbm.base_rates(&whole.tensor(&device)).unwrap();
    let rows = every_pattern(&layer, &whole);
    let by = |way| found(&rbm, Some(&rates), &rows, way);
    assert_close(&by(Way::OverHidden), &by(Way::OverGaps), 1e-4);
    assert_close(&by(Way::Annealed), &by(Way::OverGaps), 0.1);
}
