use burn::tensor::Device;

use super::*;
use crate::tensors::values;
use crate::testing::{
    Exact, Plain, assert_close, default_device, layer_states, mixed_layer, states,
};
use crate::{
    Binarized, EarlyStopping, Error, Examples, InputMode, Measure, Rbm, RbmConfig, TrainerConfig,
    Units, VisibleLayer,
};
use crate::{LikelihoodConfig, LikelihoodMethod};

on_every_backend!(
    the_exact_figures_equal_enumeration,
    annealing_from_both_ends_agrees_with_enumeration,
    the_pseudo_likelihood_equals_its_definition,
);

fn rbm(exact: &Exact, layer: &VisibleLayer, device: &Device) -> Rbm {
    exact.rbm(device).with_visible_layer(layer.clone()).unwrap()
}

fn annealing(temperatures: usize) -> LikelihoodConfig {
    LikelihoodConfig::new()
        .with_method(LikelihoodMethod::Annealing)
        .with_temperatures(temperatures)
}

fn measure(config: LikelihoodConfig, rbm: &Rbm, data: &Plain) -> Likelihood {
    config
        .init()
        .unwrap()
        .measure(rbm.clone(), &data.tensor(&rbm.device()))
        .unwrap()
}

fn the_exact_figures_equal_enumeration(device: &Device) {
    // The first is summed over its hidden states, and the second over its visible ones.
    for (layer, hidden) in [
        (mixed_layer(), 4),
        (mixed_layer(), 7),
        (VisibleLayer::binary(3), 5),
    ] {
        let exact = Exact::random(1, [layer.width(), hidden], 3.0);
        let data = layer_states(&layer).select(&[0, 1, 1, 5, 7]);
        let found = measure(LikelihoodConfig::new(), &rbm(&exact, &layer, device), &data);
        let log_z = exact.log_z(&layer);
        let mean = data.rows().map(|row| exact.log_weight(row)).sum::<f64>() / 5.0;
        // A variable's value has its count, plus one, over the rows plus the number of values.
        let baseline = |row: &[f64]| -> f64 {
            let variable = |(units, span): (Units, std::ops::Range<usize>)| {
                let count = data
                    .rows()
                    .filter(|other| other[span.clone()] == row[span.clone()])
                    .count();
                let values = if units == Units::Bernoulli {
                    2
                } else {
                    span.len()
                };
                ((count + 1) as f64 / (5 + values) as f64).ln()
            };
            layer.variables().map(variable).sum()
        };
        assert!(found.annealing.is_none());
        assert_close(
            &[found.log_z, found.log_likelihood, found.baseline],
            &[
                log_z,
                mean - log_z,
                data.rows().map(baseline).sum::<f64>() / 5.0,
            ],
            2e-5,
        );
    }
}

#[test]
fn a_sum_in_many_parts_equals_the_product_over_independent_blocks() {
    // Six copies of a 4 × 3 model, side by side: 2¹⁸ hidden states.
    let block = Exact::random(2, [4, 3], 3.0);
    let exact = Exact {
        weight: Plain::from_fn([24, 18], |i, j| {
            f64::from(i / 4 == j / 3) * block.weight.at(i % 4, j % 3)
        }),
        visible_bias: Plain::from_fn([1, 24], |_, i| block.visible_bias.at(0, i % 4)),
        hidden_bias: Plain::from_fn([1, 18], |_, j| block.hidden_bias.at(0, j % 3)),
    };
    let found = measure(
        LikelihoodConfig::new(),
        &exact.rbm(&default_device()),
        &Plain::binary(3, [2, 24], 0.5),
    );
    assert_close(
        &[found.log_z],
        &[6.0 * block.log_z(&VisibleLayer::binary(4))],
        1e-4,
    );
}

#[test]
fn a_group_too_large_to_hold_is_summed_level_by_level() {
    let layer = VisibleLayer::default().then(Units::Categorical, 4200);
    let exact = Exact::random(7, [4200, 13], 1.0);
    let inputs = exact
        .weight
        .plus(&exact.hidden_bias, 1.0)
        .map(|input| input.exp().ln_1p());
    let sum: f64 = (inputs.rows().zip(&exact.visible_bias.values))
        .map(|(row, bias)| (bias + row.iter().sum::<f64>()).exp())
        .sum();
    let data = Plain::from_fn([1, 4200], |_, level| f64::from(level == 5));
    let found = measure(
        LikelihoodConfig::new(),
        &rbm(&exact, &layer, &default_device()),
        &data,
    );
    assert_close(&[found.log_z], &[sum.ln()], 1e-4);
}

fn annealing_from_both_ends_agrees_with_enumeration(device: &Device) {
    let (layer, exact) = (mixed_layer(), Exact::random(3, [9, 6], 2.5));
    let (rbm, data) = (rbm(&exact, &layer, device), layer_states(&layer));
    let (expected, found) = (
        measure(LikelihoodConfig::new(), &rbm, &data),
        measure(annealing(100).with_chains(800), &rbm, &data),
    );
    let annealing = found.annealing.as_ref().unwrap();
    assert!(
        annealing.standard_error < 0.03 && !found.directions_disagree(),
        "{found:?}"
    );
    assert_close(
        &[found.log_z],
        &[expected.log_z],
        4.0 * annealing.standard_error,
    );
    // The reverse estimate is a lower bound, and near.
    let below = expected.log_likelihood - annealing.reverse_log_likelihood;
    assert!(
        (-4.0 * annealing.reverse_standard_error..0.2).contains(&below),
        "{found:?}"
    );
}

#[test]
fn error_bars_cover_the_truth_as_often_as_they_claim() {
    const SEEDS: u64 = 200;
    let (device, data) = (default_device(), Plain::binary(5, [20, 12], 0.5));
    let mut within = [0.0; 2];
    for model in 0..4 {
        let rbm = Exact::random(10 + model, [12, 8], 3.0).rbm(&device);
        let truth = measure(LikelihoodConfig::new(), &rbm, &data).log_z;
        for seed in 0..SEEDS / 4 {
            let found = measure(annealing(100).with_seed(seed), &rbm, &data);
            let errors = (found.log_z - truth).abs() / found.annealing.unwrap().standard_error;
            within[0] += f64::from(errors < 1.0) / SEEDS as f64;
            within[1] += f64::from(errors < 2.0) / SEEDS as f64;
        }
    }
    // Three standard deviations of a share of 200.
    assert_close(&within[..1], &[0.683], 0.1);
    assert_close(&within[1..], &[0.954], 0.045);
}

/// Two modes, all off and all on, with a high wall between them. The second holds the mass.
fn two_modes(units: usize) -> Exact {
    Exact {
        weight: Plain::from_fn([units; 2], |_, _| 2.0),
        visible_bias: Plain::from_fn([1, units], |_, _| 0.3 - units as f64),
        hidden_bias: Plain::from_fn([1, units], |_, _| 0.3 - units as f64),
    }
}

#[test]
fn the_reverse_direction_exposes_a_mode_that_the_forward_one_misses() {
    let rbm = two_modes(16).rbm(&default_device());
    let data = Plain::from_fn([100, 16], |row, _| f64::from(row < 10));
    let (exact, found) = (
        measure(LikelihoodConfig::new(), &rbm, &data),
        measure(annealing(50), &rbm, &data),
    );
    assert!(
        found.log_likelihood > exact.log_likelihood + 5.0,
        "{found:?} {exact:?}"
    );
    assert!(found.directions_disagree(), "{found:?}");
}

fn the_pseudo_likelihood_equals_its_definition(device: &Device) {
    let (layer, exact) = (mixed_layer(), Exact::random(4, [9, 5], 2.0));
    let all = layer_states(&layer);
    let data = all.select(&[0, 7, 20, 35]);
    let mut expected = 0.0;
    for row in data.rows() {
        for (_, span) in layer.variables() {
            let agrees = |other: &&[f64]| {
                (0..9).all(|unit| span.contains(&unit) || other[unit] == row[unit])
            };
            let sum: f64 = all
                .rows()
                .filter(agrees)
                .map(|other| exact.log_weight(other).exp())
                .sum();
            expected += (exact.log_weight(row) - sum.ln()) / 4.0;
        }
    }
    let found = rbm(&exact, &layer, device)
        .pseudo_likelihood(&data.tensor(device))
        .unwrap();
    assert_close(&[found.mean], &[expected], 2e-5);
}

#[test]
fn grey_values_are_refused_until_they_are_drawn_from() {
    let (device, layer) = (
        default_device(),
        VisibleLayer::binary(1).then(Units::Categorical, 2),
    );
    let rbm = RbmConfig::for_layer(layer.clone(), 2)
        .init(&device)
        .unwrap();
    let grey = Plain::from_fn([4000, 3], |_, unit| [0.5, 0.25, 0.75][unit]).tensor(&device);
    let mut estimator = LikelihoodConfig::new().init().unwrap();
    let by_likelihood = TrainerConfig::new()
        .with_epochs(1)
        .with_measure(Measure::LogLikelihood);
    for error in [
        estimator.measure(rbm.clone(), &grey).unwrap_err(),
        rbm.pseudo_likelihood(&grey).unwrap_err(),
        by_likelihood
            .init()
            .unwrap()
            .fit(rbm.clone(), &grey)
            .unwrap_err(),
    ] {
        assert!(
            matches!(
                error,
                Error::NotBinary {
                    row: 0,
                    column: 0,
                    ..
                }
            ),
            "{error}"
        );
    }

    let drawn = Binarized::new(&grey, &layer, 0).unwrap();
    let entropy = -(0.5f64.ln() + 0.25 * 0.25f64.ln() + 0.75 * 0.75f64.ln());
    assert_close(
        &[estimator.measure(rbm.clone(), &drawn).unwrap().baseline],
        &[-entropy],
        0.03,
    );
    let batch = |rows: &[usize]| values(drawn.batch(rows, &device).unwrap());
    assert_eq!(
        batch(&Vec::from_iter(0..50))[60..],
        batch(&Vec::from_iter(20..50))
    );
    let trained = by_likelihood
        .with_inputs(InputMode::Sampled)
        .init()
        .unwrap()
        .with_validation(&grey)
        .fit(rbm, &grey)
        .unwrap();
    assert_close(
        &[trained.history()[0].validation.unwrap()],
        &[-entropy],
        0.05,
    );
}

#[test]
fn stopping_on_the_likelihood_keeps_the_likeliest_model() {
    let device = default_device();
    // So few rows are soon learned by heart, at the cost of the others.
    let rows = |seed, count| Plain::binary(seed, [count, 8], 0.2);
    let (train, validation) = (rows(1, 20), rows(2, 200));
    let tensor = validation.tensor(&device);
    let config = TrainerConfig::new()
        .with_epochs(300)
        .with_measure(Measure::LogLikelihood);
    let trainer = config
        .with_early_stopping(Some(EarlyStopping::new(4)))
        .init()
        .unwrap();
    let trained = (trainer.with_validation(&tensor))
        .fit(
            RbmConfig::new(8, 4).init(&device).unwrap(),
            &train.tensor(&device),
        )
        .unwrap();
    let best = trained
        .history()
        .iter()
        .filter_map(|epoch| epoch.validation)
        .fold(f64::MIN, f64::max);
    assert!(trained.model_epoch() > 1 && trained.history().len() == trained.model_epoch() + 4);
    assert_close(
        &[best],
        &[Exact::of(trained.model()).log_likelihood(&validation)],
        1e-5,
    );
}

#[test]
fn a_large_model_is_tracked_by_annealing() {
    // Its 2³⁰ hidden states are beyond a sum; but only three units have weights.
    let (device, block) = (default_device(), Exact::random(6, [5, 3], 2.0));
    let exact = Exact {
        weight: Plain::from_fn([30, 30], |i, j| {
            if i < 5 && j < 3 {
                block.weight.at(i, j)
            } else {
                0.0
            }
        }),
        visible_bias: Plain::from_fn([1, 30], |_, i| {
            if i < 5 {
                block.visible_bias.at(0, i)
            } else {
                0.0
            }
        }),
        hidden_bias: Plain::from_fn([1, 30], |_, j| {
            if j < 3 {
                block.hidden_bias.at(0, j)
            } else {
                0.0
            }
        }),
    };
    let (rbm, data) = (
        exact.rbm(&device),
        Plain::binary(7, [64, 30], 0.5).tensor(&device),
    );
    assert!(!Measure::LogLikelihood.is_exact_for(&rbm));
    let log_z = Tracker::new(&rbm, &data, &data, 0)
        .unwrap()
        .log_z(&rbm.machine(crate::primitives::Tuned::new(&device).unwrap()));
    assert_close(
        &[log_z],
        &[block.log_z(&VisibleLayer::binary(5)) + 52.0 * 2f64.ln()],
        0.05,
    );
}

#[test]
fn settings_out_of_range_are_errors() {
    let device = default_device();
    let config = LikelihoodConfig::new;
    assert!(
        config().with_chains(1).init().is_err() && config().with_temperatures(0).init().is_err()
    );
    let (large, data) = (
        RbmConfig::new(40, 40).init(&device).unwrap(),
        Plain::binary(0, [2, 40], 0.5).tensor(&device),
    );
    let refusal = |config: LikelihoodConfig| {
        config
            .init()
            .unwrap()
            .measure(large.clone(), &data)
            .unwrap_err()
    };
    assert!(matches!(
        refusal(config().with_method(LikelihoodMethod::Exact)),
        Error::TooManyStates { .. }
    ));
    assert!(matches!(
        refusal(config().with_chains(usize::MAX)),
        Error::Setting { .. }
    ));
    let rates = RbmConfig::new(2, 2)
        .init(&device)
        .unwrap()
        .base_rates(&states(2).tensor(&device))
        .unwrap();
    let outcome = config()
        .init()
        .unwrap()
        .with_base_rates(rates)
        .measure(large, &data);
    assert!(matches!(outcome, Err(Error::OtherUnits { .. })));
}
