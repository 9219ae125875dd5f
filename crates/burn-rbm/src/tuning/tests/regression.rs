//! The oracle of a regressor is the function that made its targets.

use burn::tensor::Device;

use crate::tensors::values;
use crate::testing::{Plain, assert_close, default_device, mixed_rows, mixed_stack};
use crate::{
    Activation, DbnConfig, DeepRegressor, Error, FineTunerConfig, PrincipalComponents, Quantities,
    Units,
};

on_every_backend!(a_linear_target_of_any_scale_is_fitted_at_once);

fn a_linear_target_of_any_scale_is_fitted_at_once(device: &Device) {
    let plain = mixed_rows(0, 30);
    let target = |scale: f64| {
        Vec::from_iter(
            plain
                .rows()
                .map(|row| scale * (500.0 + 3.0 * row[2] - 2.0 * row[3])),
        )
    };
    let (rows, targets) = (
        plain.tensor(device),
        [target(1e6), target(1e-6), target(0.0)],
    );
    let data = Quantities::new(&rows, &targets).unwrap();
    let model = DeepRegressor::new(mixed_stack(Units::Bernoulli, device).encoder(), data).unwrap();
    let tuner = FineTunerConfig::new().with_epochs(2).init().unwrap();
    let model = tuner.fit_regressor(model, data).unwrap().into_model();
    let errors = model.errors(data).unwrap();
    assert_close(
        &[errors[0].r_squared, errors[1].r_squared, errors[2].rmse],
        &[1.0, 1.0, 0.0],
        0.005,
    );

    let [head, shortcut] = model.linears();
    let by_hand = head.forward(model.encoder().forward(rows.clone()).unwrap())
        + shortcut.forward(rows.clone());
    assert_close(
        &values(by_hand / 1e8),
        &values(model.forward(rows).unwrap() / 1e8),
        1e-4,
    );
}

#[test]
fn the_network_learns_what_a_line_cannot_and_is_not_trusted_with_noise() {
    let device = default_device();
    let made = |seed| {
        let plain = Plain::uniform(seed, [300, 3]);
        let noise = Plain::signed(seed + 10, [300, 1], 1.0);
        let folded = plain.rows().map(|row| 100.0 * (row[0] - row[1]).abs());
        let noisy = plain
            .rows()
            .zip(noise.rows())
            .map(|(row, noise)| row[2] + noise[0]);
        (
            plain.tensor(&device),
            [Vec::from_iter(folded), Vec::from_iter(noisy)],
        )
    };
    let [(rows, targets), (new_rows, new_targets)] = [0, 1].map(made);
    let data = Quantities::new(&rows, &targets).unwrap();
    let encoder = DbnConfig::new(3, vec![24]).init(&device).unwrap().encoder();
    let encoder = encoder
        .with_activation(Activation::Relu, &rows)
        .unwrap()
        .randomized(0);
    let first = DeepRegressor::new(encoder, data).unwrap();
    let config = FineTunerConfig::new().with_epochs(60).with_batch_size(30);
    let model = config
        .init()
        .unwrap()
        .fit_regressor(first.clone(), data)
        .unwrap()
        .into_model();

    let new = Quantities::new(&new_rows, &new_targets).unwrap();
    let [own, linear] = [model.errors(new).unwrap(), first.errors(new).unwrap()];
    assert_eq!(model.linear_part().errors(new).unwrap(), linear);
    assert!(
        linear[0].r_squared < 0.05 && own[0].r_squared > 0.95,
        "{own:?}"
    );
    assert!(own[1].rmse < 1.02 * linear[1].rmse, "{own:?} {linear:?}");

    let outcome = config
        .init()
        .unwrap()
        .with_validation(&new_rows)
        .fit_regressor(first, data);
    assert!(matches!(outcome, Err(Error::ValidationWithoutTargets)));
}

/// Three independent signs of the sizes 3, 2 and 1, turned by a rotation.
#[test]
fn principal_components_leave_the_smallest_variances() {
    let device = default_device();
    let signs = Plain::from_fn([8, 3], |row, axis| {
        (3 - axis) as f64 * if row >> axis & 1 == 0 { 1.0 } else { -1.0 }
    });
    let turn = Plain::from_fn([3, 3], |row, column| 2.0 / 3.0 - f64::from(row == column));
    let rows = signs.times(&turn).map(|value| value + 7.0).tensor(&device);
    let left = |count| {
        PrincipalComponents::fit(&rows, count, &device)
            .unwrap()
            .squared_error(&rows)
            .unwrap()
    };
    assert_close(&[1, 2, 3, 9].map(left), &[5.0, 1.0, 0.0, 0.0], 1e-3);
}
