//! Gaussian units against their energy, and against numerical integration.

use burn::module::Module;
use burn::tensor::Device;

use crate::tensors::values;
use crate::testing::{ExactGaussian, Plain, assert_close, default_device};
use crate::*;

on_every_backend!(
    energies_and_conditionals_follow_from_the_definition,
    log_z_equals_numerical_integration,
    annealing_agrees_with_integration,
    chains_keep_the_models_moments,
    the_free_energy_is_differentiable_in_every_parameter,
);

fn energies_and_conditionals_follow_from_the_definition(device: &Device) {
    for exact in ExactGaussian::cases() {
        let (rbm, hidden) = (exact.rbm(device), exact.hidden_states());
        let (rows, width) = (exact.rows(1, 8), exact.layer.width());
        let (visible, states) = (rows.tensor(device), hidden.tensor(device));
        let pairs = rows.rows().zip(hidden.rows());
        let energies = Vec::from_iter(pairs.map(|(v, h)| exact.energy(v, h)));
        assert_close(
            &values(rbm.energy(visible.clone(), states.clone()).unwrap()),
            &energies,
            2e-5,
        );
        let free = Vec::from_iter(rows.rows().map(|v| exact.free_energy(v)));
        assert_close(
            &values(rbm.free_energy(visible.clone()).unwrap()),
            &free,
            2e-5,
        );

        let probs = Plain::from_fn([8, 3], |row, unit| {
            let v = rows.rows().nth(row).unwrap();
            let on = hidden.rows().filter(|h| h[unit] == 1.0);
            on.map(|h| (free[row] - exact.energy(v, h)).exp()).sum()
        });
        assert_close(
            &values(rbm.hidden_probs(visible.clone()).unwrap()),
            &probs.values,
            1e-5,
        );

        // The energy is linear in `h`, so it defines `p(v | h)` for probabilities too.
        let given = |h: &[f64], of: &dyn Fn(&[f64]) -> f64| {
            exact.integral(|v| of(v) * (-exact.energy(v, h)).exp())
        };
        let (mut means, mut entropy) = (Vec::new(), 0.0);
        for (v, h) in rows.rows().zip(probs.rows()) {
            let mass = given(h, &|_| 1.0);
            means.extend((0..width).map(|unit| given(h, &|v| v[unit]) / mass));
            entropy += (exact.energy(v, h) + mass.ln()) / 8.0;
        }
        assert_close(
            &values(rbm.reconstruct(visible.clone()).unwrap()),
            &means,
            1e-4,
        );
        let squares = means.iter().zip(&rows.values).map(|(a, b)| (a - b).powi(2));
        let figures = rbm.evaluate(&visible).unwrap();
        assert_close(&[figures.cross_entropy], &[entropy], 1e-4);
        assert_close(
            &[figures.squared_error],
            &[squares.sum::<f64>() / 8.0],
            1e-3,
        );
    }
}

fn log_z_equals_numerical_integration(device: &Device) {
    for exact in ExactGaussian::cases() {
        let (rows, log_z) = (exact.rows(2, 20), exact.log_z());
        let mut estimator = LikelihoodConfig::new().init().unwrap();
        let found = estimator
            .measure(exact.rbm(device), &rows.tensor(device))
            .unwrap();
        let mean = rows
            .rows()
            .map(|v| -exact.free_energy(v) - log_z)
            .sum::<f64>()
            / 20.0;
        assert!(found.annealing.is_none());
        assert_close(&[found.log_z, found.log_likelihood], &[log_z, mean], 2e-5);
    }
}

fn annealing_agrees_with_integration(device: &Device) {
    for exact in ExactGaussian::cases_for(device) {
        let (rbm, log_z) = (exact.rbm(device), exact.log_z());
        // The base rates are of other data, with other means and deviations than the model's.
        let data = exact.rows(3, 400).tensor(device);
        let config = LikelihoodConfig::new().with_method(LikelihoodMethod::Annealing);
        let mut estimator = config
            .with_temperatures(100)
            .with_chains(400)
            .init()
            .unwrap();
        let found = estimator.measure(rbm, &data).unwrap();
        let annealing = found.annealing.unwrap();
        assert!(annealing.standard_error < 0.02);
        assert_close(&[found.log_z], &[log_z], 4.0 * annealing.standard_error);
        assert_close(
            &[annealing.reverse_log_likelihood],
            &[found.log_likelihood],
            0.15,
        );
    }
}

fn chains_keep_the_models_moments(device: &Device) {
    const CHAINS: usize = 10_000;
    for exact in ExactGaussian::cases_for(device) {
        let (start, log_z) = (exact.rows(4, CHAINS).tensor(device), exact.log_z());
        let ends = exact
            .rbm(device)
            .gibbs(start, 25, &mut Generator::new(0))
            .unwrap();
        let ends = Plain::from_tensor(ends);
        for (unit, power) in (0..exact.layer.width()).flat_map(|unit| [(unit, 1), (unit, 2)]) {
            let of =
                |v: &[f64]| ((v[unit] - exact.means[unit]) / exact.deviations[unit]).powi(power);
            let [mean, square] = [1, 2].map(|times| {
                exact.integral(|v| of(v).powi(times) * (-exact.free_energy(v) - log_z).exp())
            });
            let error = ((square - mean * mean) / CHAINS as f64).sqrt();
            assert_close(
                &[ends.rows().map(of).sum::<f64>() / CHAINS as f64],
                &[mean],
                4.0 * error,
            );
        }
    }
}

fn the_free_energy_is_differentiable_in_every_parameter(device: &Device) {
    let device = device.clone().autodiff();
    for exact in ExactGaussian::cases() {
        let (rbm, rows) = (exact.rbm(&device), exact.rows(5, 4));
        let gradients = rbm
            .free_energy(rows.tensor(&device))
            .unwrap()
            .mean()
            .backward();
        let vectors = [
            rbm.visible_bias(),
            rbm.hidden_bias(),
            rbm.log_variance().unwrap(),
        ];
        let mut found = values(rbm.weight().grad(&gradients).unwrap());
        found.extend(
            vectors
                .iter()
                .flat_map(|each| values(each.grad(&gradients).unwrap())),
        );
        let expected =
            exact.differences(|model| rows.rows().map(|v| model.free_energy(v) / 4.0).sum());
        assert_close(&found, &expected, 2e-5);
        assert!(
            !rbm.valid()
                .train()
                .standardization()
                .unwrap()
                .means()
                .is_require_grad()
        );
    }
}

#[test]
fn base_rates_standardize_each_column_and_only_shift_a_constant_one() {
    let device = default_device();
    let noise = Plain::signed(6, [50, 1], 100.0);
    let data = Plain::from_fn([50, 3], |row, column| {
        [
            1e6 + noise.at(row, 0).round(),
            if row == 3 { 7.000_000_5 } else { 7.0 },
            f64::from(row < 10),
        ][column]
    });
    let layer = VisibleLayer::gaussian(2).then(Units::Bernoulli, 1);
    let rbm = RbmConfig::for_layer(layer, 2)
        .with_weight_deviation(0.0)
        .init(&device);
    let rbm = rbm
        .unwrap()
        .with_base_rates_of(&data.tensor(&device))
        .unwrap();

    let mean = data.rows().map(|row| row[0]).sum::<f64>() / 50.0;
    let variance = data.rows().map(|row| (row[0] - mean).powi(2)).sum::<f64>() / 50.0;
    let standardization = rbm.standardization().unwrap();
    assert_close(&values(standardization.means()), &[mean, 7.0, 0.0], 0.04);
    assert_close(
        &values(standardization.deviations()),
        &[variance.sqrt(), 1.0, 1.0],
        1e-5,
    );

    let (tau, rate) = (std::f64::consts::TAU, 11.0f64 / 52.0);
    let expected =
        -0.5 * (1.0 + (tau * variance).ln() + tau.ln()) + 0.2 * rate.ln() + 0.8 * (1.0 - rate).ln();
    let found = LikelihoodConfig::new()
        .init()
        .unwrap()
        .measure(rbm, &data.tensor(&device))
        .unwrap();
    assert_close(
        &[found.baseline, found.log_likelihood],
        &[expected; 2],
        1e-4,
    );
}

#[test]
fn a_row_is_treated_alike_in_any_batch_and_after_a_round_trip_through_a_file() {
    let (device, folder) = (default_device(), tempfile::tempdir().unwrap());
    let [_, exact] = ExactGaussian::cases();
    let (rbm, rows) = (exact.rbm(&device), exact.rows(7, 6).tensor(&device));
    let (path, rates) = (folder.path().join("model"), rbm.base_rates(&rows).unwrap());
    let file = ModelFile::new(rbm.clone())
        .with_base_rates(rates.clone())
        .unwrap();
    file.with_groups("ring:2".parse().unwrap())
        .unwrap()
        .save(&path)
        .unwrap();

    let file = ModelFile::load(&path, &device).unwrap();
    assert_eq!(file.base_rates(), Some(&rates));
    assert_eq!(
        file.groups().unwrap().layout(),
        GroupLayout::Ring { size: 2, stride: 1 }
    );
    let alone = file
        .model()
        .rbm()
        .unwrap()
        .free_energy(rows.clone().narrow(0, 5, 1))
        .unwrap();
    assert_eq!(values(alone), values(rbm.free_energy(rows).unwrap())[5..]);
}

#[test]
fn a_classifier_keeps_its_gaussian_inputs() {
    let (device, [_, exact]) = (default_device(), ExactGaussian::cases());
    let (rbm, rows) = (exact.rbm(&device), exact.rows(8, 6).tensor(&device));
    // With zeros for the labels' parameters, summing two classes out only halves the density.
    let model = ClassRbm::from_rbm(&rbm, 2).unwrap();
    let expected = values(rbm.free_energy(rows.clone()).unwrap() - 2f32.ln());
    assert_close(
        &values(model.free_energy(rows.clone()).unwrap()),
        &expected,
        1e-5,
    );
    let expected = values(rbm.reconstruct(rows.clone()).unwrap());
    assert_close(&values(model.reconstruct(rows).unwrap()), &expected, 1e-4);
}

#[test]
fn what_gaussian_units_cannot_take_is_refused() {
    let (device, [_, exact]) = (default_device(), ExactGaussian::cases());
    let rbm = exact.rbm(&device);
    let row = |values: [f32; 5]| burn::Tensor::<2>::from_floats([values], &device);
    let vector = |values: [f32; 5]| row(values).squeeze_dim::<1>(0);
    let message = |values| rbm.check(&row(values)).unwrap_err().to_string();
    assert!(message([1e9, 0., 0., 1., f32::NAN]).contains("column 5 is NaN, but Gaussian"));
    assert!(message([1e9, 2., 0., 1., -3.]).contains("column 2 is 2, but binary"));
    assert!(rbm.pseudo_likelihood(&row([1., 0., 0., 1., 1.])).is_err());
    assert!(rbm.clone().with_log_variance(vector([99.0; 5])).is_err());
    assert!(
        rbm.clone()
            .with_standardization(vector([0.0; 5]), vector([0.0; 5]))
            .is_err()
    );
    assert!(
        exact
            .linear
            .rbm(&device)
            .with_log_variance(vector([0.0; 5]))
            .is_err()
    );
    let config = TrainerConfig::new().with_variance(VarianceMode::Learned);
    assert!(
        config
            .with_gaussian_step(GaussianStep::Mean)
            .init()
            .is_err()
    );
}
