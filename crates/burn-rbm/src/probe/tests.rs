use burn::tensor::Device;

use super::*;
use crate::Labelled;
use crate::testing::{Plain, assert_close, default_device};

on_every_backend!(the_fit_is_the_minimum_of_the_stated_objective);

const CLASSES: [usize; 3] = [3, 7, 40];

/// Noise, in which a row's class raises one of the first three columns.
fn blobs(seed: u64, dims: [usize; 2]) -> (Plain, Vec<usize>) {
    let signal = Plain::from_fn(dims, |row, column| f64::from(row % 3 == column));
    (
        Plain::uniform(seed, dims).plus(&signal, 0.6),
        (0..dims[0]).map(|row| CLASSES[row % 3]).collect(),
    )
}

/// The objective is strictly convex, so a point where its gradient vanishes is the minimum.
fn the_fit_is_the_minimum_of_the_stated_objective(device: &Device) {
    let (x, classes) = blobs(1, [90, 5]);
    let tensor = x.tensor(device);
    let data = Labelled::new(&tensor, &classes).unwrap();
    let probe = LinearProbeConfig::new()
        .with_l2_weights(vec![2.0])
        .fit(data, data, device)
        .unwrap();

    let weight = Plain::from_tensor(probe.weight.clone());
    let odds = x
        .times(&weight)
        .plus(&Plain::from_tensor(probe.bias.clone()), 1.0)
        .map(f64::exp);
    let probs = crate::testing::Exact::conditional(&odds);
    let residuals = Plain::from_fn([90, 3], |row, class| {
        probs.at(row, class) - f64::from(row % 3 == class)
    });
    assert_close(
        &x.transposed().times(&residuals).plus(&weight, 2.0).values,
        &[0.0; 15],
        90.0 * 3e-4,
    );
    assert_close(
        &Plain::from_fn([1, 90], |_, _| 1.0).times(&residuals).values,
        &[0.0; 3],
        90.0 * 3e-4,
    );

    let likeliest =
        |row: &[f64]| CLASSES[(0..3).max_by(|&a, &b| row[a].total_cmp(&row[b])).unwrap()];
    let predictions: Vec<_> = probs.rows().map(likeliest).collect();
    assert_eq!(probe.predict(&tensor).unwrap(), predictions);
    let error = predictions
        .iter()
        .zip(&classes)
        .filter(|(a, b)| a != b)
        .count() as f64
        / 90.0;
    assert!(error > 0.0 && error < 0.2);
    assert_eq!(
        [probe.error(data).unwrap(), probe.validation_error()],
        [error; 2]
    );
}

#[test]
fn validation_data_chooses_the_l2_weight() {
    let device = default_device();
    let [(train, train_classes), (validation, mut classes)] =
        [blobs(2, [61, 30]), blobs(3, [4200, 30])];
    // A class that training never saw is one more error.
    classes[0] = 99;
    let (train, validation) = (train.tensor(&device), validation.tensor(&device));
    let train = Labelled::new(&train, &train_classes).unwrap();
    let validation = Labelled::new(&validation, &classes).unwrap();
    let fit = |weights: &[f64]| {
        LinearProbeConfig::new()
            .with_l2_weights(weights.to_vec())
            .fit(train, validation, &device)
            .unwrap()
    };
    let weights = [0.001, 1e5, 3.0];
    let errors = weights.map(|l2| fit(&[l2]).error(validation).unwrap());
    assert!(errors[2] < errors[0] && errors[2] < errors[1], "{errors:?}");
    let chosen = fit(&weights);
    assert_eq!(
        (chosen.l2(), chosen.validation_error()),
        (3.0, chosen.error(validation).unwrap())
    );
}

#[test]
fn one_class_is_always_predicted_and_bad_input_is_an_error() {
    let device = default_device();
    let (good, bad) = (
        Plain::uniform(0, [2, 2]),
        Plain::from_fn([2, 2], |_, _| f64::NAN),
    );
    let (good, bad) = (good.tensor(&device), bad.tensor(&device));
    assert!(Labelled::new(&good, &[1]).is_err());
    let [data, nan] = [&good, &bad].map(|examples| Labelled::new(examples, &[5, 5]).unwrap());
    let config = LinearProbeConfig::new();
    assert_eq!(
        config
            .fit(data, data, &device)
            .unwrap()
            .predict(&good)
            .unwrap(),
        [5, 5]
    );
    assert!(
        config
            .fit(data, data, &device)
            .unwrap()
            .predict(&bad)
            .is_err()
    );
    assert!(config.fit(nan, data, &device).is_err());
    assert!(
        config
            .with_l2_weights(vec![])
            .fit(data, data, &device)
            .is_err()
    );
}

/// The normal equations hold at the minimum, and nowhere else.
#[test]
fn the_ridge_solves_its_normal_equations() {
    let device = default_device();
    let x = Plain::uniform(3, [60, 3]);
    let noise = Plain::uniform(4, [60, 1]);
    let quantity = |row| 1000.0 + 40.0 * x.at(row, 0) - 30.0 * x.at(row, 1) + noise.at(row, 0);
    let quantities = Vec::from_iter((0..60).map(quantity));
    let tensor = x.tensor(&device);
    let data = Measured::new(&tensor, &quantities).unwrap();
    let config = LinearProbeConfig::new().with_l2_weights(vec![2.0]);
    let probe = config.fit_ridge(data, data, &device, |_| {}).unwrap();

    let corners = Plain::from_fn([4, 3], |row, column| f64::from(row == column + 1));
    let at_corners = probe.predict(&corners.tensor(&device)).unwrap();
    let weight = Plain::from_fn([3, 1], |row, _| at_corners[row + 1] - at_corners[0]);
    let found = probe.predict(&tensor).unwrap();
    let residuals = Plain::from_fn([60, 1], |row, _| found[row] - quantities[row]);
    let gradient = x.transposed().times(&residuals).plus(&weight, 2.0);
    assert!(weight.at(0, 0) > 20.0);
    assert_close(&gradient.values, &[0.0; 3], 0.3);
    assert_close(&[residuals.values.iter().sum::<f64>()], &[0.0], 0.3);
    let rmse = (residuals.values.iter().map(|r| r * r).sum::<f64>() / 60.0).sqrt();
    assert_close(
        &[probe.validation_rmse(), probe.rmse(data).unwrap()],
        &[rmse; 2],
        1e-3,
    );
}
