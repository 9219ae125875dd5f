use burn::tensor::Device;

use crate::tensors::values;
use crate::testing::{
    Exact, Plain, assert_close, default_device, gradient_values, layer_states, mixed_layer, states,
};
use crate::{ContrastiveDivergenceConfig, Error, Generator, Rbm, RbmConfig, Units, VisibleLayer};

on_every_backend!(
    the_conditional_and_the_cross_entropy_equal_enumeration,
    chains_reach_the_model_distribution_and_its_gradient,
);

fn case(size: f64, device: &Device) -> (Exact, Rbm, Plain) {
    let exact = Exact::random(1, [9, 3], size);
    let rbm = exact.rbm(device).with_visible_layer(mixed_layer()).unwrap();
    (exact, rbm, layer_states(&mixed_layer()))
}

/// `p(v | h)`, a row for each row of `hidden` and a column for each visible state.
fn given(exact: &Exact, hidden: &Plain, visible: &Plain) -> Plain {
    let (hidden, visible): (Vec<_>, Vec<_>) = (hidden.rows().collect(), visible.rows().collect());
    Exact::conditional(&Plain::from_fn([hidden.len(), visible.len()], |h, v| {
        (-exact.energy(visible[v], hidden[h])).exp()
    }))
}

fn the_conditional_and_the_cross_entropy_equal_enumeration(device: &Device) {
    for size in [2.0, 60.0] {
        let (exact, rbm, visible) = case(size, device);
        let found = values(rbm.visible_means(states(3).tensor(device)).unwrap());
        assert_close(
            &found,
            &given(&exact, &states(3), &visible).times(&visible).values,
            1e-5,
        );

        let probs = Plain::from_tensor(rbm.hidden_probs(visible.tensor(device)).unwrap());
        let given = given(&exact, &probs, &visible);
        let expected = -(0..36)
            .map(|state| given.at(state, state).ln())
            .sum::<f64>()
            / 36.0;
        assert_close(
            &[rbm.evaluate(&visible.tensor(device)).unwrap().cross_entropy],
            &[expected],
            1e-5 * size,
        );
    }
}

fn chains_reach_the_model_distribution_and_its_gradient(device: &Device) {
    const ROWS: usize = 10_000;
    let (exact, rbm, visible) = case(1.0, device);
    let (log_z, start) = (exact.log_z(&mixed_layer()), visible.select(&[0; ROWS]));
    let ends = Plain::from_tensor(
        rbm.gibbs(start.tensor(device), 8, &mut Generator::new(0))
            .unwrap(),
    );
    let mut seen = 0;
    for state in visible.rows() {
        let (count, p) = (
            ends.rows().filter(|row| *row == state).count(),
            (exact.log_weight(state) - log_z).exp(),
        );
        assert_close(
            &[count as f64 / ROWS as f64],
            &[p],
            4.5 * (p / ROWS as f64).sqrt(),
        );
        seen += count;
    }
    assert_eq!(seen, ROWS);

    let mut step = ContrastiveDivergenceConfig::new()
        .with_gibbs_steps(8)
        .init()
        .unwrap();
    let found = gradient_values(&step.gradients(&rbm, start.tensor(device)).unwrap(), &rbm);
    let expected = exact
        .differences(|moved| moved.log_z(&mixed_layer()) - moved.log_weight(&start.values[..9]));
    assert_close(&found, &expected, 0.023);
}

#[test]
fn what_does_not_fit_the_groups_is_an_error() {
    let device = default_device();
    let (_, rbm, mut visible) = case(1.0, &device);
    visible.values[9 + 1..9 + 4].fill(1.0);
    let error = rbm.check(&visible.tensor(&device)).unwrap_err();
    assert!(
        matches!(&error, Error::NotOneHot { row: 1, columns, .. } if *columns == (1..4)),
        "{error}"
    );

    assert!(rbm.with_visible_layer(VisibleLayer::binary(8)).is_err());
    let empty_group = VisibleLayer::binary(2).then(Units::Categorical, 0);
    assert!(RbmConfig::for_layer(empty_group, 2).init(&device).is_err());
    for level in [3.0, -1.0, 0.5, f32::NAN] {
        assert!(
            mixed_layer()
                .encode(&[0.0, level, 0.0, 0.0, 0.0], &mut [0.0; 9])
                .is_err()
        );
    }
}
