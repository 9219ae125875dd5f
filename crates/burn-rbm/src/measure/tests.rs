//! The measures of sparseness and order against their definitions.

use burn::tensor::Device;

use crate::testing::{Exact, Plain, assert_close, tof};
use crate::{Groups, Model};

on_every_backend!(sparseness_and_order_follow_their_definitions);

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let values = Vec::from_iter(values);
    values.iter().sum::<f64>() / values.len() as f64
}

fn hoyer(values: &[f64]) -> f64 {
    let norm = |power| {
        values
            .iter()
            .map(|value| value.abs().powi(power))
            .sum::<f64>()
    };
    let root = (values.len() as f64).sqrt();
    (root - norm(1) / norm(2).sqrt()) / (root - 1.0)
}

fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let covariance = |a: &[f64], b: &[f64]| {
        mean(a.iter().zip(b).map(|(a, b)| a * b))
            - mean(a.iter().copied()) * mean(b.iter().copied())
    };
    covariance(a, b) / (covariance(a, a) * covariance(b, b)).sqrt()
}

fn sparseness_and_order_follow_their_definitions(device: &Device) {
    const DEAD: [usize; 2] = [3, 10];
    // More rows than one chunk holds.
    let (mut exact, data) = (Exact::random(1, [9, 16], 1.0), Plain::uniform(2, [5000, 9]));
    exact.weight = Plain::from_fn([9, 16], |row, unit| {
        exact.weight.at(row, unit)
            * if DEAD.contains(&unit) {
                1.0 / 64.0
            } else {
                1.0
            }
    });
    let (model, rows) = (Model::from(exact.rbm(device)), data.tensor(device));
    let live = Vec::from_iter((0..16).filter(|unit| !DEAD.contains(unit)));
    let responses = data.times(&exact.weight);
    let probs = (responses.plus(&exact.hidden_bias, 1.0)).map(|a| 1.0 / (1.0 + (-a).exp()));

    let figures = model.evaluate(&rows).unwrap();
    let filters = exact.weight.transposed().select(&live);
    assert_eq!(
        (
            figures.live_units,
            figures.constant_units,
            figures.dead_units
        ),
        (14, 2, 0)
    );
    assert_close(
        &[figures.activation_sparseness, figures.weight_sparseness],
        &[
            mean(probs.rows().map(hoyer)),
            mean(filters.rows().map(hoyer)),
        ],
        1e-5,
    );

    // Groups of four overlap by two, so the distance between two units' pairs says their class.
    let groups = Groups::new("ring:4:2".parse().unwrap(), 16).unwrap();
    let squares = responses.map(|z| z * z).transposed();
    let squares = Vec::from_iter(squares.rows());
    let mut classes = [const { Vec::new() }; 3];
    for (&i, &j) in live
        .iter()
        .flat_map(|i| live.iter().map(move |j| (i, j)))
        .filter(|(i, j)| i < j)
    {
        let apart = (j / 2 - i / 2).min(8 - (j / 2 - i / 2));
        classes[apart.clamp(1, 3) - 1].push(correlation(squares[i], squares[j]));
    }
    let found = model.topography(&rows, &groups).unwrap();
    let order = [found.order.same, found.order.next, found.order.far].map(Option::unwrap);
    assert_close(&order, &classes.map(|class| mean(class.into_iter())), 1e-4);
    assert_close(&[found.tof], &[tof(&probs, &groups)], 1e-6);

    let disjoint = Groups::new("disjoint:4".parse().unwrap(), 16).unwrap();
    assert_eq!(model.topography(&rows, &disjoint).unwrap().order.next, None);
    let misfit = Groups::new("disjoint:4".parse().unwrap(), 12).unwrap();
    assert!(model.topography(&rows, &misfit).is_err());
}
