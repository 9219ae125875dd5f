//! The likelihood of data with gaps, through the public interface.

use std::f64::consts::TAU;
use std::iter::zip;

use crate::tensors::{log_sum_exp, values};
use crate::testing::{Exact, Plain, assert_close, default_device, states};
use crate::{
    Binarized, ClassRbm, Error, Examples, InputMode, LikelihoodConfig, LikelihoodMethod, Measure,
    Model, Output, RbmConfig, RowWeights, TrainerConfig, Units, VisibleLayer, Weighted, WithGaps,
};

/// This `share` of the first `columns` is missing.
fn with_gaps(whole: &Plain, columns: usize, share: f64) -> Plain {
    let noise = Plain::uniform(9, whole.dims);
    Plain::from_fn(whole.dims, |row, column| {
        match column < columns && noise.at(row, column) < share {
            true => f64::NAN,
            false => whole.at(row, column),
        }
    })
}

/// For each row, `ln Σ p` over the `all` states that begin as it does.
fn log_probs(exact: &Exact, all: &Plain, rows: &Plain) -> Vec<f64> {
    let logs = Vec::from_iter(all.rows().map(|state| exact.log_weight(state)));
    let of_row = |row: &[f64]| {
        let fits = |state: &[f64]| zip(row, state).all(|(own, its)| own.is_nan() || own == its);
        let own = zip(all.rows(), &logs).filter(|(state, _)| fits(state));
        log_sum_exp(&Vec::from_iter(own.map(|(_, &log)| log))) - log_sum_exp(&logs)
    };
    rows.rows().map(of_row).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
fn the_likelihood_and_the_scores_are_those_of_the_known_values() {
    let device = default_device();
    let exact = Exact::random(1, [7, 3], 1.5);
    let layer = VisibleLayer::binary(5).then(Units::Categorical, 2);
    let joint = exact.rbm(&device).with_visible_layer(layer.clone());
    let classifier = ClassRbm::from_joint(joint.unwrap()).unwrap();
    for (model, all) in [
        (Model::from(exact.rbm(&device)), states(7)),
        (classifier.into(), crate::testing::layer_states(&layer)),
    ] {
        let rows = with_gaps(&Plain::binary(2, [40, model.dims()[0]], 0.4), 7, 0.3);
        let expected = log_probs(&exact, &all, &rows);
        let tensor = rows.tensor(&device);
        let data = WithGaps::new(&tensor);
        let mut estimator = LikelihoodConfig::new().init().unwrap();
        let found = estimator.measure(model.clone(), &data).unwrap();
        assert!(found.is_exact());
        assert_close(&[found.log_likelihood], &[mean(&expected)], 1e-5);
        let has_gap = |row: &&[f64]| row.iter().any(|value| value.is_nan());
        assert_eq!(
            found.gaps.unwrap().rows,
            rows.rows().filter(has_gap).count()
        );

        let scores = model.outputs(&data, Output::FreeEnergy).unwrap();
        let scores = scores.flat_map(|batch| values(batch.unwrap()));
        let scores = Vec::from_iter(scores.map(|score| -f64::from(score) - found.log_z));
        assert_close(&scores, &expected, 1e-4);

        let config = LikelihoodConfig::new().with_method(LikelihoodMethod::Annealing);
        let mut estimator = config.with_temperatures(200).init().unwrap();
        let found = estimator.measure(model, &data).unwrap();
        let both = [found.log_likelihood, found.lower_log_likelihood()];
        assert_close(&both, &[mean(&expected); 2], 0.05);
    }
}

#[test]
fn the_baseline_is_that_of_each_column_on_its_known_values() {
    let device = default_device();
    let noise = Plain::uniform(3, [60, 2]);
    let whole = Plain::from_fn([60, 2], |row, column| match column {
        0 => f64::from((1e4 + 30.0 * noise.at(row, 0)) as f32),
        _ => f64::from(noise.at(row, 1) < 0.3),
    });
    let rows = with_gaps(&whole, 2, 0.3);
    let [real, binary] = [0, 1].map(|column| {
        let own = rows.rows().map(|row| row[column]);
        Vec::from_iter(own.filter(|value| !value.is_nan()))
    });
    let squares = real.iter().map(|value| (value - mean(&real)).powi(2));
    let of_real = -((TAU * mean(&Vec::from_iter(squares))).ln() + 1.0) / 2.0 * real.len() as f64;
    let rate = (binary.iter().sum::<f64>() + 1.0) / (binary.len() as f64 + 2.0);
    let of_binary = binary.iter().map(|on| (1.0 - on - rate).abs().ln());
    let expected = (of_real + of_binary.sum::<f64>()) / 60.0;

    let tensor = rows.tensor(&device);
    let data = WithGaps::new(&tensor);
    let layer = VisibleLayer::gaussian(1).then(Units::Bernoulli, 1);
    let config = RbmConfig::for_layer(layer, 2).with_weight_deviation(0.0);
    let rbm = config.init(&device).unwrap().with_base_rates_of(&data);
    let mut estimator = LikelihoodConfig::new().init().unwrap();
    let found = estimator.measure(rbm.unwrap(), &data).unwrap();
    assert_close(
        &[found.baseline, found.log_likelihood],
        &[expected; 2],
        1e-4,
    );
}

/// Only five of the 40 visible units, and three of the 40 hidden ones, have any weights.
#[test]
fn a_large_model_has_its_gaps_annealed() {
    let device = default_device();
    let block = Exact::random(2, [5, 3], 2.0);
    let padded = |own: &Plain, dims| {
        Plain::from_fn(dims, |row, column| {
            match row < own.dims[0] && column < own.dims[1] {
                true => own.at(row, column),
                false => 0.0,
            }
        })
    };
    let exact = Exact {
        weight: padded(&block.weight, [40, 40]),
        visible_bias: padded(&block.visible_bias, [1, 40]),
        hidden_bias: padded(&block.hidden_bias, [1, 40]),
    };
    let first = with_gaps(&Plain::binary(1, [30, 5], 0.5), 5, 0.5);
    let rows = Plain::from_fn([30, 40], |row, column| match column {
        ..5 => first.at(row, column),
        5 => 1.0,
        _ => f64::NAN,
    });
    let expected = mean(&log_probs(&block, &states(5), &first)) - 2f64.ln();

    let tensor = rows.tensor(&device);
    let config = LikelihoodConfig::new().with_temperatures(300);
    let mut estimator = config.with_chains(50).init().unwrap();
    let found = estimator.measure(exact.rbm(&device), &WithGaps::new(&tensor));
    let found = found.unwrap();
    let gaps = found.gaps.unwrap();
    assert!(gaps.annealed_rows == 30 && (1e-4..0.05).contains(&gaps.standard_error));
    assert_close(&[found.log_likelihood], &[expected], 0.08);
}

#[test]
fn a_run_watches_the_weighted_likelihood_of_the_known_values() {
    let device = default_device();
    let rows = with_gaps(&Plain::binary(4, [30, 6], 0.3), 6, 0.25);
    let tensor = rows.tensor(&device);
    let open = WithGaps::new(&tensor);
    let weights = RowWeights::new(Plain::uniform(5, [30, 1]).values).unwrap();
    let weighted = Weighted::new(&open, &weights).unwrap();
    for inputs in [InputMode::Given, InputMode::Sampled] {
        let config = TrainerConfig::new().with_measure(Measure::LogLikelihood);
        let trainer = config.with_inputs(inputs).with_epochs(3).init().unwrap();
        let rbm = RbmConfig::new(6, 3).init(&device).unwrap();
        let trained = trainer.with_validation(&open).fit(rbm, &weighted).unwrap();
        let each = log_probs(&Exact::of(trained.model()), &states(6), &rows);
        let sum: f64 = zip(&each, weights.values()).map(|(log, w)| log * w).sum();
        let last = &trained.history()[2];
        let found = [last.train, last.validation.unwrap()];
        assert_close(&found, &[sum / weights.total(), mean(&each)], 1e-5);
    }
}

#[test]
fn known_values_must_be_states_or_be_drawn() {
    let device = default_device();
    let rbm = RbmConfig::new(2, 2).init(&device).unwrap();
    let grey = Plain::from_fn([400, 2], |_, column| [f64::NAN, 0.25][column]).tensor(&device);
    let grey = WithGaps::new(&grey);
    let mut estimator = LikelihoodConfig::new().init().unwrap();
    let refused = estimator.measure(rbm.clone(), &grey);
    assert!(matches!(refused, Err(Error::NotBinary { column: 1, .. })));

    let drawn = Binarized::new(&grey, rbm.visible_layer(), 0).unwrap();
    assert_eq!(
        estimator.measure(rbm, &drawn).unwrap().gaps.unwrap().rows,
        400
    );
    let rows = Plain::from_tensor(drawn.batch(&Vec::from_iter(0..400), &device).unwrap());
    let ones = Vec::from_iter(rows.rows().map(|row| row[1]));
    assert_close(&[mean(&ones)], &[0.25], 0.06);
}
