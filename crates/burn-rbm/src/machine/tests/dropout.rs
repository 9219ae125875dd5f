//! After dropout, every draw and every likelihood is of one distribution.

use crate::tensors::values;
use crate::testing::{Exact, Plain, assert_close, default_device, states};
use crate::{
    ClassRbm, Fill, Generator, LikelihoodConfig, LikelihoodMethod, Measure, Model, Rbm,
    SimulatorConfig, TrainerConfig, Units, VisibleLayer, WithGaps,
};

const KEEP_RATE: f64 = 0.4;
const ROWS: usize = 4000;

/// Four standard deviations of a share.
const SAMPLING_ERROR: f64 = 0.032;

/// A hidden unit's terms of the energy are present in so many of the masks.
fn mean_over_masks(exact: &Exact) -> Exact {
    Exact {
        weight: exact.weight.map(|weight| KEEP_RATE * weight),
        hidden_bias: exact.hidden_bias.map(|bias| KEEP_RATE * bias),
        visible_bias: exact.visible_bias.clone(),
    }
}

/// A model, and the distribution that it stands for.
fn after_dropout(visible: usize) -> (Rbm, Exact) {
    let exact = Exact::random(3, [visible, 3], 3.0);
    let rbm = exact.rbm(&default_device()).with_keep_rate(KEEP_RATE);
    (rbm.unwrap(), mean_over_masks(&exact))
}

#[test]
fn draws_follow_the_mean_energy_over_the_masks() {
    let (rbm, exact) = after_dropout(3);
    let model = Model::from(rbm.clone());
    let expected = exact.marginal();
    let mut simulator = SimulatorConfig::new().with_gibbs_steps(20).init().unwrap();
    let sampled = simulator.sample(&model, ROWS).unwrap().rows;

    let gaps = Plain::from_fn([ROWS, 3], |_, _| f64::NAN).tensor(&rbm.device());
    let gaps = WithGaps::new(&gaps);
    let filled = simulator.impute(&model, &gaps, Fill::Draw).unwrap();
    let filled = burn::Tensor::cat(filled.map(Result::unwrap).collect(), 0);

    let generator = &mut Generator::new(0);
    let walked = rbm.gibbs(sampled.clone(), 5, generator).unwrap();
    let hidden = rbm.sample_hidden(sampled.clone(), generator).unwrap();
    let stepped = rbm.sample_visible(hidden, generator).unwrap();
    for rows in [sampled, filled, walked, stepped] {
        let found = Exact::histogram(&Plain::from_tensor(rows));
        assert_close(&found, &expected, SAMPLING_ERROR);
    }
}

#[test]
fn likelihoods_are_those_of_the_draws() {
    let (rbm, exact) = after_dropout(4);
    let rows = Plain::binary(1, [20, 4], 0.4);
    let data = rows.tensor(&rbm.device());
    let expected = exact.log_likelihood(&rows);
    for (method, tolerance) in [
        (LikelihoodMethod::Exact, 1e-4),
        (LikelihoodMethod::Annealing, 0.05),
    ] {
        let config = LikelihoodConfig::new().with_method(method);
        let mut estimator = config.with_temperatures(200).init().unwrap();
        let found = estimator.measure(rbm.clone(), &data).unwrap();
        assert_close(&[found.log_likelihood], &[expected], tolerance);
    }

    let free_energies = Vec::from_iter(rows.rows().map(|row| -exact.log_weight(row)));
    let found = values(rbm.free_energy(data.clone()).unwrap());
    assert_close(&found, &free_energies, 1e-4);

    let pseudo = |rbm: &Rbm| rbm.pseudo_likelihood(&data).unwrap().mean;
    assert_close(&[pseudo(&rbm)], &[pseudo(&exact.rbm(&rbm.device()))], 1e-4);

    let config = TrainerConfig::new()
        .with_epochs(1)
        .with_dropout(1.0 - KEEP_RATE)
        .with_measure(Measure::LogLikelihood);
    let trained = config.init().unwrap().fit(rbm, &data).unwrap();
    let expected = mean_over_masks(&Exact::of(trained.model())).log_likelihood(&rows);
    assert_close(&[trained.history()[0].train], &[expected], 1e-4);
}

#[test]
fn a_classifier_sums_its_class_out_of_the_same_distribution() {
    let (joint, exact) = after_dropout(5);
    let layer = VisibleLayer::binary(3).then(Units::Categorical, 2);
    let model = ClassRbm::from_joint(joint.with_visible_layer(layer).unwrap()).unwrap();
    let rows = states(3);
    let weight = |row: &[f64], class: [f64; 2]| exact.log_weight(&[row, &class].concat()).exp();
    let expected =
        (rows.rows()).map(|row| -(weight(row, [1.0, 0.0]) + weight(row, [0.0, 1.0])).ln());
    let found = model.free_energy(rows.tensor(&default_device())).unwrap();
    assert_close(&values(found), &Vec::from_iter(expected), 1e-4);
}
