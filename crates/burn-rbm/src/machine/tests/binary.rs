use burn::Tensor;
use burn::module::Module;
use burn::optim::GradientsParams;
use burn::tensor::Device;

use crate::tensors::values;
use crate::testing::{Exact, Plain, assert_close, gradient_values, parameter_values, states};
use crate::{Error, Examples, Generator, Rbm, RbmConfig};

on_every_backend!(
    energies_and_conditionals_equal_enumeration,
    chains_follow_the_exact_transition_and_keep_the_model_distribution,
    free_energy_is_exact_at_huge_weights,
    free_energy_has_the_enumerated_gradient,
    evaluation_equals_its_definitions,
    base_rates_give_each_column_its_mean,
    bad_input_is_an_error,
);

fn energies_and_conditionals_equal_enumeration(device: &Device) {
    let exact = Exact::random(1, [5, 4], 2.0);
    let (visible, hidden, joint) = (states(5), states(4), exact.joint());
    let free_energies: Vec<f64> = joint
        .rows()
        .map(|row| -row.iter().sum::<f64>().ln())
        .collect();
    let hidden_probs = Exact::conditional(&joint).times(&hidden);
    let visible_means = Exact::conditional(&joint.transposed()).times(&visible);
    let paired = Plain::binary(9, [32, 4], 0.5);
    let energies: Vec<f64> = visible
        .rows()
        .zip(paired.rows())
        .map(|(v, h)| exact.energy(v, h))
        .collect();

    // An autodiff device takes the portable form, even on the CPU.
    for device in [device.clone(), device.clone().autodiff()] {
        let (rbm, visible) = (exact.rbm(&device), visible.tensor(&device));
        assert_close(
            &values(rbm.free_energy(visible.clone()).unwrap()),
            &free_energies,
            1e-5,
        );
        assert_close(
            &values(rbm.hidden_probs(visible.clone()).unwrap()),
            &hidden_probs.values,
            1e-6,
        );
        assert_close(
            &values(rbm.visible_means(hidden.tensor(&device)).unwrap()),
            &visible_means.values,
            1e-6,
        );
        assert_close(
            &values(rbm.energy(visible, paired.tensor(&device)).unwrap()),
            &energies,
            1e-5,
        );
    }
}

fn chains_follow_the_exact_transition_and_keep_the_model_distribution(device: &Device) {
    const CHAINS: usize = 20_000;
    let exact = Exact::random(2, [4, 3], 2.0);
    let (rbm, marginal, mut generator) = (exact.rbm(device), exact.marginal(), Generator::new(0));
    let assert_drawn_from = |chains: &Tensor<2>, expected: &[f64]| {
        for (share, p) in Exact::histogram(&Plain::from_tensor(chains.clone()))
            .iter()
            .zip(expected)
        {
            let deviation = (p * (1.0 - p) / CHAINS as f64).sqrt();
            assert!((share - p).abs() < 4.5 * deviation, "{share} is not {p}");
        }
    };

    let state = |chain: usize| {
        let mut left = (chain as f64 + 0.5) / CHAINS as f64;
        marginal
            .iter()
            .position(|p| {
                left -= p;
                left < 0.0
            })
            .unwrap()
    };
    let mut chains =
        Plain::from_fn([CHAINS, 4], |chain, unit| (state(chain) >> unit & 1) as f64).tensor(device);
    for steps in [1, 9] {
        chains = rbm.gibbs(chains, steps, &mut generator).unwrap();
        assert_drawn_from(&chains, &marginal);
    }

    // A sampler that stood still would pass the above, so start one far from the model.
    let zeros = Plain::from_fn([CHAINS, 4], |_, _| 0.0);
    let mut chains = zeros.tensor(device);
    for steps in 1..3 {
        let hidden = rbm.sample_hidden(chains, &mut generator).unwrap();
        chains = rbm.sample_visible(hidden, &mut generator).unwrap();
        assert_drawn_from(
            &chains,
            &exact.after_gibbs(&Exact::histogram(&zeros), steps),
        );
    }
    let twice = rbm.gibbs(zeros.tensor(device), 2, &mut generator).unwrap();
    assert_drawn_from(&twice, &exact.after_gibbs(&Exact::histogram(&zeros), 2));
}

fn free_energy_is_exact_at_huge_weights(device: &Device) {
    for device in [device.clone(), device.clone().autodiff()] {
        let weight = Tensor::from_floats([[100.0, -100.0], [100.0, -100.0]], &device);
        let rbm = Rbm::from_parameters(
            weight,
            Tensor::zeros([2], &device),
            Tensor::zeros([2], &device),
        )
        .unwrap();
        let energies = rbm.free_energy(states(2).tensor(&device)).unwrap();
        assert_close(
            &values(energies),
            &[-2.0 * 2f64.ln(), -100.0, -100.0, -200.0],
            1e-5,
        );
    }
}

fn free_energy_has_the_enumerated_gradient(device: &Device) {
    let (exact, data) = (
        Exact::random(3, [5, 4], 1.0),
        Plain::binary(4, [32, 5], 0.4),
    );
    let rbm = exact.rbm(&device.clone().autodiff());
    let gradients = rbm
        .free_energy(data.tensor(device))
        .unwrap()
        .mean()
        .backward();
    let gradients = gradient_values(&GradientsParams::from_grads(gradients, &rbm), &rbm);
    assert_close(
        &gradients,
        &exact.contrast(&[0.0; 32], &Exact::histogram(&data)),
        1e-5,
    );
}

fn evaluation_equals_its_definitions(device: &Device) {
    let mut exact = Exact::random(4, [5, 4], 1.0);
    exact.hidden_bias.values[..3].copy_from_slice(&[-20.0, -20.0, 20.0]);
    // More rows than one chunk holds.
    let data = Plain::uniform(5, [4100, 5]);
    let logistic = |x: f64| 1.0 / (1.0 + (-x).exp());
    let probs = data
        .times(&exact.weight)
        .plus(&exact.hidden_bias, 1.0)
        .map(logistic);
    let means = probs
        .times(&exact.weight.transposed())
        .plus(&exact.visible_bias, 1.0)
        .map(logistic);
    let mean = |term: fn(f64, f64) -> f64| {
        data.values
            .iter()
            .zip(&means.values)
            .map(|(&x, &m)| term(x, m))
            .sum::<f64>()
            / 4100.0
    };
    let free_energy = |v| {
        -states(4)
            .rows()
            .map(|h| (-exact.energy(v, h)).exp())
            .sum::<f64>()
            .ln()
    };
    let expected = [
        mean(|x, m| -x * m.ln() - (1.0 - x) * (1.0 - m).ln()),
        mean(|x, m| (x - m).powi(2)),
        data.rows().map(free_energy).sum::<f64>() / 4100.0,
        probs.values.iter().sum::<f64>() / 16_400.0,
    ];

    let (rbm, data) = (exact.rbm(device), data.tensor(device));
    let found = rbm.evaluate(&data).unwrap();
    let figures = [
        found.cross_entropy,
        found.squared_error,
        found.free_energy,
        found.mean_activation,
    ];
    assert_close(&figures, &expected, 2e-5);
    assert_eq!(
        [found.rows, found.dead_units, found.saturated_units],
        [4100, 2, 1]
    );
    assert_close(
        &values(rbm.reconstruct(data.clone()).unwrap()),
        &means.values,
        1e-6,
    );
    let features = rbm.features(&data).unwrap().batch(&[1, 0], device).unwrap();
    assert_close(
        &values(features),
        &[&probs.values[4..8], &probs.values[..4]].concat(),
        1e-6,
    );
}

fn base_rates_give_each_column_its_mean(device: &Device) {
    let data = Plain::from_fn([8, 3], |row, column| f64::from(row < 4 * column)).tensor(device);
    let start = RbmConfig::new(3, 2).init(device).unwrap();
    let rbm = start.clone().with_base_rates_of(&data).unwrap();
    let means = rbm.visible_means(Tensor::zeros([1, 2], device)).unwrap();
    assert_close(&values(means), &[0.1, 0.5, 0.9], 1e-6);
    assert_eq!(parameter_values(&rbm)[..6], parameter_values(&start)[..6]);
    // It is still the same module, and still trainable by backpropagation.
    assert_eq!(rbm.ids().weight, start.ids().weight);
    assert!(rbm.train().visible_bias().is_require_grad());
}

fn bad_input_is_an_error(device: &Device) {
    for config in [
        RbmConfig::new(3, 0),
        RbmConfig::new(usize::MAX, 2),
        RbmConfig::new(3, 2).with_weight_deviation(f64::NAN),
    ] {
        assert!(matches!(config.init(device), Err(Error::Setting { .. })));
    }
    let rbm = RbmConfig::new(3, 2).init(device).unwrap();
    let narrow = rbm.hidden_probs(Tensor::zeros([1, 2], device)).unwrap_err();
    assert_eq!(narrow.to_string(), "expected 3 columns, found 2");
    for bad in [2.0, -1.0, f64::NAN] {
        let data = Plain::from_fn([5000, 3], |row, column| {
            if (row, column) == (4500, 2) { bad } else { 0.0 }
        });
        assert!(matches!(
            rbm.check(&data.tensor(device)),
            Err(Error::OutOfRange {
                row: 4500,
                column: 2,
                ..
            })
        ));
    }
    let swapped = Rbm::from_parameters(rbm.weight(), rbm.hidden_bias(), rbm.visible_bias());
    assert!(matches!(
        swapped,
        Err(Error::Shape {
            expected: 3,
            found: 2,
            ..
        })
    ));
}

#[test]
#[cfg(all(feature = "flex", feature = "ndarray"))]
fn empty_data_and_data_on_another_device_are_errors() {
    let [flex, ndarray] =
        [crate::Backend::Flex, crate::Backend::NdArray].map(|each| each.device().unwrap());
    let rbm = RbmConfig::new(3, 2).init(&flex).unwrap();
    assert!(matches!(
        rbm.hidden_probs(Tensor::zeros([1, 3], &ndarray)),
        Err(Error::Device { .. })
    ));
    assert!(matches!(
        rbm.hidden_probs(Tensor::zeros([0, 3], &flex)),
        Err(Error::Empty)
    ));
    assert!(matches!(
        rbm.evaluate(&Tensor::<2>::zeros([0, 3], &flex)),
        Err(Error::Empty)
    ));
}
