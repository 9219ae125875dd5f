//! The exact fit against finite differences, and the start against the mixtures that made its data.

use super::ClusterStartConfig;
use super::exact_fit::ExactFit;
use crate::primitives::{Portable, Primitives};
use crate::tensors::{tensor, values};
use crate::testing::{Mixture, Plain, assert_close, default_device};
use crate::{Generator, LikelihoodConfig, Rbm, RbmConfig, Units, VisibleLayer};

fn start(layer: VisibleLayer, rows: &Plain) -> Option<Rbm> {
    let data = rows.tensor(&default_device());
    let rbm = RbmConfig::for_layer(layer, 8)
        .init(&default_device())
        .unwrap();
    let rbm = rbm.with_base_rates_of(&data).unwrap();
    ClusterStartConfig::new().find(&rbm, &data).unwrap()
}

fn log_likelihood(rbm: Rbm, rows: &Plain) -> f64 {
    let mut estimator = LikelihoodConfig::new().init().unwrap();
    estimator
        .measure(rbm, &rows.tensor(&default_device()))
        .unwrap()
        .log_likelihood
}

#[test]
fn the_gradient_is_that_of_the_loss() {
    let device = default_device();
    let ops = Portable::new(&device);
    let layer = VisibleLayer::gaussian(2).then(Units::Bernoulli, 2);
    let rbm = RbmConfig::for_layer(layer, 3)
        .with_weight_deviation(0.5)
        .with_variance(0.6);
    let machine = rbm.init(&device).unwrap().machine(ops.clone());
    let rows = &Plain::uniform(0, [5, 4]).tensor(&device);
    let floors = tensor(vec![-9.0; 4], [1, 4], &device);
    let fit = ExactFit {
        rows,
        floors: Some(&floors),
    };
    let (_, gradient) = fit.loss_and_gradient(&machine);
    let mut generator = Generator::new(0);
    for _ in 0..4 {
        let direction = machine.tensors().map(|own| generator.normal_like(&own));
        let loss_at = |step: f32| {
            let pairs = machine.tensors().zip(direction.clone());
            let moved = pairs.map(|(own, direction)| ops.load(own + direction * step));
            fit.loss_and_gradient(&machine.with_parameters(moved)).0
        };
        let products = gradient.clone().zip(direction.clone()).all();
        let slope: f32 = products
            .flat_map(|(own, direction)| values(own * direction))
            .sum();
        assert_close(&[slope], &[(loss_at(0.01) - loss_at(-0.01)) / 0.02], 0.01);
    }
}

#[test]
fn it_finds_binary_clusters_with_their_shares() {
    let mixture = Mixture::far_apart();
    let rbm = start(VisibleLayer::binary(Mixture::WIDTH), &mixture.rows(1, 400)).unwrap();
    let test = mixture.rows(2, 400);
    assert_close(
        &[log_likelihood(rbm, &test)],
        &[mixture.log_likelihood(&test)],
        0.4,
    );
}

#[test]
fn it_finds_two_clouds_but_none_in_one_cloud_or_in_grades() {
    let normals = Generator::new(0).normals([400, 2], 3.0);
    let rows = |shift: &dyn Fn(usize) -> f64, noise: f64| {
        Plain::from_fn([400, 2], |row, column| {
            let normal = f64::from(normals[2 * row + column]);
            if column == 0 {
                shift(row) + noise * normal
            } else {
                normal
            }
        })
    };
    let clouds = rows(&|row| 45.0 * (row % 2) as f64, 1.0);
    let found = log_likelihood(start(VisibleLayer::gaussian(2), &clouds).unwrap(), &clouds);
    let entropy = 2f64.ln() + (std::f64::consts::TAU * std::f64::consts::E * 9.0).ln();
    assert_close(&[found], &[-entropy], 0.15);

    for rows in [
        rows(&|_| 0.0, 1.0),
        rows(&|row| (row % 2) as f64, 0.0),
        rows(&|row| (row % 5) as f64, 0.0),
    ] {
        assert!(start(VisibleLayer::gaussian(2), &rows).is_none());
    }
}

#[test]
fn one_hot_codes_are_ties_unless_they_are_one_variable() {
    let device = default_device();
    let draws = Plain::uniform(0, [2000, 6]);
    let coded = Plain::from_fn([2000, 12], |row, unit| {
        f64::from((draws.at(row, unit / 2) < 0.5) == (unit % 2 == 0))
    });
    let finds = |layer, rows: &Plain| {
        let rbm = RbmConfig::for_layer(layer, 4).init(&device).unwrap();
        ClusterStartConfig::new()
            .finds_ties(&rbm, &rows.tensor(&device))
            .unwrap()
    };
    assert!(finds(VisibleLayer::binary(12), &coded));
    assert!(!finds(
        VisibleLayer::binary(12),
        &Plain::binary(1, [2000, 12], 0.5)
    ));
    let groups = (0..6).fold(VisibleLayer::default(), |layer, _| {
        layer.then(Units::Categorical, 2)
    });
    assert!(!finds(groups, &coded));
}
