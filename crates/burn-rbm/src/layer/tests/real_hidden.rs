//! Real-valued hidden units: their scale, and their pairing with real-valued visible ones.

use std::iter::zip;

use burn::Tensor;
use burn::tensor::Device;

use super::laws::Unit;
use crate::regularizer::WeightDecayConfig;
use crate::tensors::{tensor, values};
use crate::testing::{Plain, assert_close, default_device};
use crate::{
    DbnConfig, Error, Fill, Generator, LikelihoodConfig, LikelihoodMethod, Model, ModelFile, Rbm,
    RbmConfig, Schedule, Side, SimulatorConfig, TrainerConfig, Units, VarianceMode, VisibleLayer,
    WithGaps,
};

on_every_backend!(too_large_a_singular_value_is_lowered_and_no_other);

const REAL: [Units; 3] = [Units::Gaussian, Units::Relu, Units::Drelu];

/// Factor analysis with one factor: `x = loadings·z + noise`, with the variance 1 in each column.
const LOADINGS: [f64; 4] = [0.9, -0.8, 0.7, 0.4];

fn noise_variance(column: usize) -> f64 {
    1.0 - LOADINGS[column].powi(2)
}

fn factor_rows(rows: usize, device: &Device) -> Tensor<2> {
    let normals = Generator::new(5).normals([rows, 5], 1.0);
    let normal = |row: usize, column: usize| f64::from(normals[5 * row + column]);
    let value = |row, column| {
        LOADINGS[column] * normal(row, 4) + noise_variance(column).sqrt() * normal(row, column)
    };
    Plain::from_fn([rows, 4], value).tensor(device)
}

/// The precision of `z` given these columns.
fn posterior_precision(columns: std::ops::Range<usize>) -> f64 {
    1.0 + columns
        .map(|column| LOADINGS[column].powi(2) / noise_variance(column))
        .sum::<f64>()
}

/// The mean of `z` given the first columns.
fn posterior_mean(known: &[f64]) -> f64 {
    let terms = known
        .iter()
        .enumerate()
        .map(|(column, x)| x * LOADINGS[column] / noise_variance(column));
    terms.sum::<f64>() / posterior_precision(0..known.len())
}

/// By the determinant lemma and Woodbury's identity.
fn factor_log_likelihood(rows: &Tensor<2>) -> f64 {
    let precision = posterior_precision(0..4);
    let log = |row: &[f64]| {
        let own = row.iter().enumerate().map(|(column, x)| {
            let variance = noise_variance(column);
            x * x / variance + (std::f64::consts::TAU * variance).ln()
        });
        -(own.sum::<f64>() + precision.ln() - precision * posterior_mean(row).powi(2)) / 2.0
    };
    Plain::from_tensor(rows.clone())
        .rows()
        .map(log)
        .sum::<f64>()
        / rows.dims()[0] as f64
}

fn config(hidden: usize, units: Units) -> RbmConfig {
    RbmConfig::for_layer(VisibleLayer::gaussian(4), hidden).with_hidden_units(Some(units))
}

/// The RBM that is this factor analysis: `W` is the loadings, and `γ` the posterior's precision.
fn factor_rbm(device: &Device) -> Rbm {
    let rbm = config(1, Units::Gaussian).init(device).unwrap();
    let mut tensors = rbm.tensors();
    tensors.weight = Plain::from_fn([4, 1], |column, _| LOADINGS[column]).tensor(device);
    let logs = Plain::from_fn([1, 4], |_, column| noise_variance(column).ln());
    tensors.visible_shape = Some(logs.tensor(device));
    tensors.hidden_shape =
        Some(Plain::from_fn([1, 1], |_, _| posterior_precision(0..4).ln()).tensor(device));
    rbm.with_tensors(tensors)
}

fn trainer() -> TrainerConfig {
    TrainerConfig::new()
        .with_batch_size(100)
        .with_epochs(60)
        .with_learning_rate(0.1)
        .with_schedule(Schedule::Linear)
        .with_centered(true)
        .with_variance(VarianceMode::Learned)
}

#[test]
fn two_gaussian_layers_have_the_closed_forms_of_factor_analysis() {
    let device = default_device();
    let rbm = factor_rbm(&device);
    let rows = factor_rows(50, &device);
    let plain = Plain::from_tensor(rows.clone());
    let scores = Vec::from_iter(plain.rows().map(posterior_mean));
    assert_close(
        &values(rbm.hidden_probs(rows.clone()).unwrap()),
        &scores,
        1e-5,
    );

    for (method, tolerance) in [
        (LikelihoodMethod::Auto, 1e-4),
        (LikelihoodMethod::Annealing, 0.08),
    ] {
        let config = LikelihoodConfig::new()
            .with_method(method)
            .with_temperatures(300);
        let found = config.init().unwrap().measure(rbm.clone(), &rows).unwrap();
        assert_close(
            &[found.log_likelihood],
            &[factor_log_likelihood(&rows)],
            tolerance,
        );
    }

    let given = Plain::from_fn([50, 4], |row, column| match column {
        0 | 1 => plain.at(row, column),
        _ => f64::NAN,
    });
    let given = given.tensor(&device);
    let model = Model::from(rbm);
    let mut simulator = SimulatorConfig::new().with_gibbs_steps(60).init().unwrap();
    let gappy = WithGaps::new(&given);
    let filled = simulator.impute(&model, &gappy, Fill::Mean).unwrap().next();
    let expected = Plain::from_fn([50, 2], |row, column| {
        LOADINGS[column + 2] * posterior_mean(&[plain.at(row, 0), plain.at(row, 1)])
    });
    let filled = filled.unwrap().unwrap().narrow(1, 2, 2);
    assert_close(&values(filled), &values(expected.tensor(&device)), 1e-4);

    let samples = Plain::from_tensor(simulator.sample(&model, 5000).unwrap().rows);
    let found = samples.transposed().times(&samples).map(|sum| sum / 5000.0);
    let covariance = Plain::from_fn([4, 4], |a, b| {
        if a == b {
            1.0
        } else {
            LOADINGS[a] * LOADINGS[b]
        }
    });
    assert_close(
        &values(found.tensor(&device)),
        &values(covariance.tensor(&device)),
        0.07,
    );
}

/// The oracle is a grid over the two real values, for each state of the discrete ones.
#[test]
fn gaussian_units_beside_discrete_ones_are_integrated_out_of_whole_rows_and_of_gaps() {
    const STEP: f64 = 0.25;
    let device = default_device();
    let layer = VisibleLayer::gaussian(1)
        .then(Units::Ordinal(2), 1)
        .then(Units::Gaussian, 1);
    let config = RbmConfig::for_layer(layer, 2).with_hidden_units(Some(Units::Gaussian));
    let rbm = config.init(&device).unwrap();
    let mut seed = 0;
    let tensors = rbm.tensors().map(|tensor| {
        seed += 1;
        Plain::signed(seed, tensor.dims(), 0.4).tensor(&device)
    });
    let triple = |values: [f32; 3]| tensor(values.to_vec(), [3], &device);
    let rbm = rbm.with_tensors(tensors);
    let rbm = rbm
        .with_standardization(triple([1.0, 0.0, -2.0]), triple([1.5, 1.0, 0.7]))
        .unwrap();

    let line = Vec::from_iter((-60..=60).map(|point| f64::from(point) * STEP));
    let log_z = |row: [f64; 3]| {
        let [first, grades, last] = [0, 1, 2].map(|unit| match (row[unit].is_nan(), unit) {
            (false, _) => vec![row[unit]],
            (true, 1) => vec![0.0, 1.0, 2.0],
            (true, _) => line.clone(),
        });
        let count = first.len() * grades.len() * last.len();
        let grid = Plain::from_fn([count, 3], |index, unit| match unit {
            0 => first[index % first.len()],
            1 => grades[index / first.len() % grades.len()],
            _ => last[index / first.len() / grades.len()],
        });
        let energies = values(rbm.free_energy(grid.tensor(&device)).unwrap());
        let logs = Vec::from_iter(energies.into_iter().map(|energy| -f64::from(energy)));
        let free = usize::from(row[0].is_nan()) + usize::from(row[2].is_nan());
        crate::tensors::log_sum_exp(&logs) + free as f64 * STEP.ln()
    };
    let gap = f64::NAN;
    for row in [
        [0.5, 1.0, -1.0],
        [gap, 2.0, -3.0],
        [2.0, gap, gap],
        [gap, 0.0, gap],
    ] {
        let rows = Plain::from_fn([1, 3], |_, unit| row[unit]).tensor(&device);
        let rates = rbm.base_rates(&rows.zeros_like()).unwrap();
        let mut estimator = LikelihoodConfig::new()
            .init()
            .unwrap()
            .with_base_rates(rates);
        let found = estimator
            .measure(rbm.clone(), &WithGaps::new(&rows))
            .unwrap();
        assert!(found.is_exact());
        assert_close(
            &[found.log_likelihood],
            &[log_z(row) - log_z([gap; 3])],
            1e-3,
        );
    }
}

#[test]
fn training_two_gaussian_layers_finds_the_loadings() {
    let device = default_device();
    let rows = factor_rows(2000, &device);
    let start = config(1, Units::Gaussian)
        .with_weight_deviation(0.1)
        .init(&device)
        .unwrap();
    let rbm = trainer()
        .init()
        .unwrap()
        .fit(start, &rows)
        .unwrap()
        .into_model();
    // With the unit's variance fixed at 1, the weights are the loadings themselves.
    let weights = values(rbm.weight());
    let signed = Vec::from_iter(weights.iter().map(|weight| weight * weights[0].signum()));
    assert_close(&signed, &LOADINGS, 0.06);
    let variances = values(rbm.log_variance().unwrap().exp());
    assert_close(&variances, &[0, 1, 2, 3].map(noise_variance), 0.06);
}

#[test]
fn each_hidden_units_variance_over_the_data_is_one_even_under_weight_decay() {
    let device = default_device();
    let rows = factor_rows(400, &device);
    let few = rows.clone().narrow(0, 0, 100);
    for units in REAL {
        let start = config(2, units)
            .with_weight_deviation(0.1)
            .init(&device)
            .unwrap();
        let decay = WeightDecayConfig::new(0.02).init().unwrap();
        let trainer = trainer()
            .with_epochs(100)
            .init()
            .unwrap()
            .with_regularizer(decay);
        let rbm = trainer.fit(start, &rows).unwrap().into_model();
        let between = values(rbm.hidden_probs(rows.clone()).unwrap().var(0));
        assert!(
            between.iter().any(|&variance| variance > 0.3),
            "{units}: {between:?}"
        );

        let scaled = few.clone() / rbm.log_variance().unwrap().exp().unsqueeze();
        let inputs = scaled.matmul(rbm.weight()) + rbm.hidden_bias().unsqueeze();
        let inputs = Plain::from_tensor(inputs).transposed();
        let shapes = Plain::from_tensor(rbm.shape(Side::Hidden).unwrap()).transposed();
        for ((inputs, shape), between) in zip(zip(inputs.rows(), shapes.rows()), between) {
            let unit = Unit::new(units, shape);
            let within = inputs
                .iter()
                .map(|&input| unit.variance(input))
                .sum::<f64>()
                / 100.0;
            assert_close(&[within + f64::from(between)], &[1.0], 0.08);
        }
    }
}

fn too_large_a_singular_value_is_lowered_and_no_other(device: &Device) {
    // The directions are (0.6, 0.8) and (−0.8, 0.6) among the Gaussian units, whose deviation is ½.
    let with = |first: f32| [[0.3 * first, -0.2], [0.4 * first, 0.15], [7.0, -7.0]];
    for (hidden, units) in zip([2, 2, 5], REAL) {
        let layer = VisibleLayer::gaussian(2).then(Units::Bernoulli, 1);
        let config = RbmConfig::for_layer(layer, hidden).with_variance(0.25);
        let rbm = config.with_hidden_units(Some(units)).init(device).unwrap();
        let weights = |first| {
            let rows = with(first).map(|row| [&row[..], &vec![0.0; hidden - 2]].concat());
            tensor::<2>(rows.concat(), [3, hidden], device)
        };
        let mut tensors = rbm.tensors();
        tensors.weight = weights(3.0);
        tensors.hidden_shape = tensors.hidden_shape.map(|shape| shape.zeros_like());
        let loose = rbm.with_tensors(tensors);
        let mut simulator = SimulatorConfig::new().with_gibbs_steps(2).init().unwrap();
        assert!(matches!(
            simulator.sample(&loose.clone().into(), 1),
            Err(Error::Unconfined)
        ));

        let confined = loose.confined();
        assert_close(&values(confined.weight()), &values(weights(1.0)), 1e-4);
        simulator.sample(&confined.into(), 1).unwrap();
    }
}

#[test]
fn columns_that_are_copies_leave_every_type_with_a_distribution() {
    let device = default_device();
    let rows = factor_rows(200, &device).narrow(1, 0, 1).repeat_dim(1, 4);
    for units in REAL {
        let start = config(3, units).init(&device).unwrap();
        let trained = trainer()
            .with_min_variance(0.001)
            .init()
            .unwrap()
            .fit(start, &rows)
            .unwrap();
        trained.model().require_confined().unwrap();
        let error = trained.model().evaluate(&rows).unwrap().squared_error;
        assert!(error < 1.0, "{units}: {error}");
    }
}

/// The weights stay at their limit here, so that the biases must follow what confinement does to them.
#[test]
fn rectified_units_at_their_limit_keep_the_columns_means() {
    let device = default_device();
    let rows = factor_rows(200, &device).narrow(1, 0, 1).repeat_dim(1, 4);
    let start = config(3, Units::Relu).init(&device).unwrap();
    let trainer = trainer().with_epochs(200).with_min_variance(0.3);
    let rbm = trainer
        .init()
        .unwrap()
        .fit(start, &rows)
        .unwrap()
        .into_model();
    let ends = rbm.gibbs(rows.clone().repeat_dim(0, 5), 100, &mut Generator::new(0));
    let found = values(ends.unwrap().mean_dim(0));
    assert_close(&found, &values(rows.mean_dim(0)), 0.2);
}

#[test]
fn a_stack_of_real_units_is_saved_and_unrolled() {
    let device = default_device();
    let rows = factor_rows(100, &device);
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    for units in REAL {
        let stack = DbnConfig::new(4, vec![3, 2])
            .with_visible_layer(Some(VisibleLayer::gaussian(4)))
            .with_hidden_units(Some(units));
        let dbn = stack
            .init(&device)
            .unwrap()
            .pretrain(&rows, |_| trainer().init())
            .unwrap();
        let features = values(dbn.hidden_probs(rows.clone()).unwrap());
        ModelFile::new(dbn.clone()).save(&path).unwrap();
        let Model::Dbn(loaded) = ModelFile::load(&path, &device).unwrap().model().clone() else {
            panic!("another kind was loaded");
        };
        assert_eq!(values(loaded.hidden_probs(rows.clone()).unwrap()), features);
        if units == Units::Gaussian {
            assert_close(
                &values(dbn.encoder().forward(rows.clone()).unwrap()),
                &features,
                1e-4,
            );
            let unrolled = dbn.unroll().reconstruct(rows.clone()).unwrap();
            assert_close(
                &values(unrolled),
                &values(dbn.reconstruct(rows.clone()).unwrap()),
                1e-4,
            );
        }
        let binary_above = vec![
            dbn.layers()[0].clone(),
            RbmConfig::new(3, 2).init(&device).unwrap(),
        ];
        assert!(matches!(
            crate::Dbn::new(binary_above),
            Err(Error::UnitsAbove { index: 1, .. })
        ));
    }
}
