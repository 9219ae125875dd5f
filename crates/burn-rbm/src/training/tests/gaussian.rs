//! Gradients and runs with Gaussian units.

use burn::optim::AdamConfig;
use burn::tensor::Device;

use crate::random::Stream;
use crate::regularizer::{OrthonormalConfig, WeightDecayConfig};
use crate::tensors::values;
use crate::testing::{
    ExactGaussian, Plain, assert_close, default_device, gradient_values, parameter_values,
};
use crate::*;

on_every_backend!(
    long_chains_give_the_likelihoods_gradient,
    a_trainers_step_is_the_gradient_times_the_variance,
);

fn learned() -> ContrastiveDivergenceConfig {
    ContrastiveDivergenceConfig::new().with_variance(VarianceMode::Learned)
}

fn long_chains_give_the_likelihoods_gradient(device: &Device) {
    for exact in ExactGaussian::cases_for(device) {
        let (rbm, rows) = (exact.rbm(device), exact.rows(1, 4));
        let expected = exact.differences(|model| {
            rows.rows().map(|v| model.free_energy(v) / 4.0).sum::<f64>() + model.log_z()
        });
        let batch = rows.select(&Vec::from_iter((0..40_000).map(|row| row % 4)));
        let mut step = learned().with_gibbs_steps(20).init().unwrap();
        let found = gradient_values(&step.gradients(&rbm, batch.tensor(device)).unwrap(), &rbm);
        let of_variances = &expected[expected.len() - exact.layer.width()..];
        assert!(of_variances.iter().any(|slope| slope.abs() > 0.2));
        // A term's deviation is below 2.5, so this is four standard errors.
        assert_close(&found, &expected, 0.05);
    }
}

fn a_trainers_step_is_the_gradient_times_the_variance(device: &Device) {
    const RATE: f64 = 0.01;
    let [_, mut exact] = ExactGaussian::cases();
    // With hidden biases that are alike, a trainer draws the noise of its seed alone.
    exact.linear.hidden_bias = exact.linear.hidden_bias.map(|_| 0.3);
    let (rbm, rows) = (exact.rbm(device), exact.rows(2, 3));
    let shuffled = rows.select(&Generator::stream(0, Stream::Shuffle).permutation(3));
    let (decay, orthonormal) = (WeightDecayConfig::new(0.3), OrthonormalConfig::new(0.2));
    let mut step = (learned().init().unwrap())
        .with_regularizer(decay.init().unwrap())
        .with_regularizer(orthonormal.init().unwrap());
    let gradient = gradient_values(
        &step.gradients(&rbm, shuffled.tensor(device)).unwrap(),
        &rbm,
    );

    let config = TrainerConfig::new().with_variance(VarianceMode::Learned);
    let trainer = (config
        .with_epochs(1)
        .with_learning_rate(RATE)
        .init()
        .unwrap())
    .with_regularizer(decay.init().unwrap())
    .with_regularizer(orthonormal.init().unwrap());
    let variances = exact.log_variances.iter().map(|log| log.exp());
    let factors = (variances.clone().flat_map(|variance| [variance; 3]))
        .chain(variances)
        .chain(std::iter::repeat(1.0));
    let steps = parameter_values(&rbm)
        .into_iter()
        .zip(gradient)
        .zip(factors);
    let expected =
        steps.map(|((value, slope), factor)| f64::from(value) - RATE * factor * f64::from(slope));
    let found = parameter_values(trainer.fit(rbm, &rows.tensor(device)).unwrap().model());
    assert_close(&found, &Vec::from_iter(expected), 1e-6);
}

#[test]
fn a_discriminative_step_follows_finite_differences() {
    const RATE: f64 = 0.01;
    let device = default_device();
    let [_, mut exact] = ExactGaussian::cases();
    // The first unit and the binary one are the inputs, and the group is the class.
    exact.layer = VisibleLayer::gaussian(1)
        .then(Units::Bernoulli, 1)
        .then(Units::Categorical, 3);
    (exact.log_variances[4], exact.means[4], exact.deviations[4]) = (0.0, 0.0, 1.0);
    let (inputs, class) = ([47.0, 1.0], 1);
    let slopes = exact.differences(|model| {
        let energy = |class: usize| {
            let labels = [0, 1, 2].map(|each| f64::from(each == class));
            model.free_energy(&[&inputs[..], &labels].concat())
        };
        energy(class) + (0..3).map(|each| (-energy(each)).exp()).sum::<f64>().ln()
    });

    let model = ClassRbm::from_joint(exact.rbm(&device)).unwrap();
    let row = Plain::from_fn([1, 2], |_, column| inputs[column]).tensor(&device);
    let config = TrainerConfig::new().with_variance(VarianceMode::Learned);
    let trainer = config
        .with_epochs(1)
        .with_learning_rate(RATE)
        .init()
        .unwrap();
    let classes = [class];
    let data = Labelled::new(&row, &classes).unwrap();
    let trained = trainer
        .fit_classifier(model, data, Objective::Discriminative)
        .unwrap();
    let found = values(trained.model().joint().log_variance().unwrap());
    let slope = slopes[slopes.len() - 5];
    assert!(slope.abs() > 0.01);
    assert_close(&found, &[-1.0 - RATE * slope, 0.0, 0.0, 0.0, 0.0], 5e-7);
}

#[test]
fn a_step_to_the_mean_adds_no_noise() {
    let (device, [mut exact, _]) = (default_device(), ExactGaussian::cases());
    exact.linear.hidden_bias = exact.linear.hidden_bias.map(|_| -50.0);
    let (rbm, rows) = (exact.rbm(&device), exact.rows(3, 1));
    let config = ContrastiveDivergenceConfig::new().with_gaussian_step(GaussianStep::Mean);
    let gradients = config
        .init()
        .unwrap()
        .gradients(&rbm, rows.tensor(&device))
        .unwrap();
    // With every hidden unit off the chain ends at `b`, where the free energy is flat.
    let expected = exact.differences(|model| model.free_energy(&rows.values));
    assert_close(&gradient_values(&gradients, &rbm), &expected[..11], 1e-5);
}

/// Two clusters at ±3 with a deviation of 1, noise, and a constant, in arbitrary units.
fn clusters(device: &Device) -> burn::Tensor<2> {
    let noise = Generator::new(1).normals([600, 3], 1.0);
    Plain::from_fn([600, 4], |row, column| {
        let (centre, noise) = (if row % 2 == 0 { 3.0 } else { -3.0 }, |at| {
            f64::from(noise[3 * row + at])
        });
        [
            1000.0 + 50.0 * (centre + noise(0)),
            0.01 * (centre + noise(1)),
            noise(2),
            42.0,
        ][column]
    })
    .tensor(device)
}

#[test]
fn learned_variances_are_those_within_the_clusters() {
    let device = default_device();
    let data = clusters(&device);
    let config = (TrainerConfig::new().with_variance(VarianceMode::Learned))
        .with_schedule(Schedule::Linear)
        .with_batch_size(20)
        .with_centered(true)
        .with_epochs(60);
    let adam = config.clone().with_learning_rate(0.03).init().unwrap();
    for trainer in [
        config.with_learning_rate(0.15).init().unwrap(),
        adam.with_optimizer(AdamConfig::new().init()),
    ] {
        let rbm = RbmConfig::for_layer(VisibleLayer::gaussian(4), 1)
            .init(&device)
            .unwrap();
        let rbm = trainer
            .fit(rbm.with_base_rates_of(&data).unwrap(), &data)
            .unwrap()
            .into_model();
        // A cluster has a tenth of its column's variance, and the constant column keeps its own.
        let expected = [0.1, 0.1, 1.0, 1.0].map(f64::ln);
        assert_close(&values(rbm.log_variance().unwrap()), &expected, 0.25);
    }
}

#[test]
fn a_learned_variance_stops_at_its_floor() {
    let device = default_device();
    let data = clusters(&device);
    let config = TrainerConfig::new().with_variance(VarianceMode::Learned);
    let config = config.with_min_variance(0.8).with_centered(true);
    let rbm = RbmConfig::for_layer(VisibleLayer::gaussian(4), 1).init(&device);
    let rbm = rbm.unwrap().with_base_rates_of(&data).unwrap();
    let trained = config
        .with_schedule(Schedule::Linear)
        .with_epochs(30)
        .init()
        .unwrap()
        .fit(rbm, &data)
        .unwrap();
    let logs = values(trained.model().log_variance().unwrap());
    assert_close(&logs[..2], &[0.8f64.ln(); 2], 0.02);
}

#[test]
fn sampled_inputs_and_draws_leave_real_values_as_they_are() {
    let (device, [_, exact]) = (default_device(), ExactGaussian::cases());
    let (rbm, rows) = (exact.rbm(&device), exact.rows(4, 20).tensor(&device));
    let [given, sampled] = [InputMode::Given, InputMode::Sampled].map(|inputs| {
        let trainer = TrainerConfig::new()
            .with_inputs(inputs)
            .with_epochs(2)
            .init()
            .unwrap();
        parameter_values(trainer.fit(rbm.clone(), &rows).unwrap().model())
    });
    assert_eq!(given, sampled);
    let drawn = Binarized::new(&rows, &exact.layer, 0).unwrap();
    let all = Vec::from_iter(0..20);
    assert_eq!(values(drawn.batch(&all, &device).unwrap()), values(rows));
}
