//! Each penalty against finite differences of its definition in `f64`.

use super::*;
use crate::TrainerConfig;
use crate::testing::{default_device, parameter_values};

on_every_backend!(
    gradients_equal_finite_differences,
    gradients_are_finite_at_zero_weights_and_at_saturation,
    a_step_with_a_penalty_differs_by_its_gradient,
    the_running_rate_remembers_the_batches_before,
);

const TARGET: f64 = 0.2;

fn built_in() -> [Box<dyn Regularizer>; 8] {
    [
        Box::new(WeightDecayConfig::new(STRENGTH).init().unwrap()),
        Box::new(EntropyConfig::new(STRENGTH).init().unwrap()),
        Box::new(VarianceConfig::new(STRENGTH).init().unwrap()),
        Box::new(LassoConfig::new(STRENGTH).init().unwrap()),
        Box::new(L1bConfig::new(STRENGTH).init().unwrap()),
        Box::new(OrthonormalConfig::new(STRENGTH).init().unwrap()),
        Box::new(ReconstructionConfig::new(STRENGTH).init().unwrap()),
        Box::new(sparsity()),
    ]
}

fn sparsity() -> Sparsity {
    SparsityConfig::new(STRENGTH)
        .with_target(TARGET)
        .init()
        .unwrap()
}

fn probs(x: &Plain, weight: &Plain, bias: &Plain) -> Plain {
    x.times(weight)
        .plus(bias, 1.0)
        .map(|a| 1.0 / (1.0 + (-a).exp()))
}

fn mean_probs(x: &Plain, model: &Exact) -> Plain {
    let share = Plain::from_fn([1, x.dims[0]], |_, _| 1.0 / x.dims[0] as f64);
    share.times(&probs(x, &model.weight, &model.hidden_bias))
}

fn sparsity_penalty(before: &Plain, x: &Plain, model: &Exact) -> f64 {
    let rates = before
        .map(|rate| 0.9 * rate)
        .plus(&mean_probs(x, model), 0.1);
    STRENGTH
        * rates
            .map(|q| -TARGET * q.ln() - (1.0 - TARGET) * (1.0 - q).ln())
            .sum()
}

/// `λ·Ω` at `moved`. What the penalty holds constant is taken from `start`.
fn penalty(name: &str, x: &Plain, start: &Exact, moved: &Exact) -> f64 {
    let (w, n) = (&moved.weight, x.dims[0] as f64);
    let p = probs(x, w, &start.hidden_bias);
    let half_square = |matrix: &Plain| matrix.map(|value| value * value).sum() / 2.0;
    let identity = Plain::from_fn([w.dims[1]; 2], |i, j| f64::from(i == j));
    STRENGTH
        * match name {
            "weight-decay" => half_square(w),
            "entropy" => p.map(|p| p * p.ln() + (1.0 - p) * (1.0 - p).ln()).sum() / n,
            "variance" => -p.map(|p| p * (1.0 - p)).sum() / (2.0 * n),
            "lasso" => w.map(f64::abs).sum(),
            "l1b" => {
                let ones = Plain::from_fn([1, w.dims[0]], |_, _| 1.0);
                half_square(&ones.times(&w.map(f64::abs))) / w.dims[0] as f64
            }
            "orthonormal" => half_square(&w.transposed().times(w).plus(&identity, -1.0)),
            "reconstruction" => half_square(&x.times(w).times(&w.transposed()).plus(x, -1.0)) / n,
            "sparsity" => sparsity_penalty(&mean_probs(x, start), x, moved) / STRENGTH,
            _ => unreachable!(),
        }
}

fn gradient(name: &str, x: &Plain, exact: &Exact) -> Vec<f64> {
    exact.differences(|moved| penalty(name, x, exact, moved))
}

fn gradients_equal_finite_differences(device: &Device) {
    for dims in [DIMS, [DIMS[1], DIMS[0]]] {
        let (exact, x) = (
            Exact::random(4, dims, 0.8),
            Plain::uniform(5, [ROWS, dims[0]]),
        );
        for regularizer in built_in() {
            let name = regularizer.name();
            let expected = gradient(name, &x, &exact);
            let (value, found) = in_own_graph(&regularizer, &exact, &x, device);
            assert_close(&[value], &[penalty(name, &x, &exact, &exact)], 1e-5);
            assert_close(&found, &expected, 1e-5);
            assert_close(
                &added_in_training(regularizer, &exact, &x, device),
                &expected,
                1e-5,
            );
        }
    }
}

fn gradients_are_finite_at_zero_weights_and_at_saturation(device: &Device) {
    let (zero, x) = (
        Exact::random(3, DIMS, 0.0),
        Plain::from_fn([ROWS, DIMS[0]], |_, _| 1.0),
    );
    let sign = |unit: usize| {
        if unit.is_multiple_of(2) {
            100.0
        } else {
            -100.0
        }
    };
    let by_bias = Exact {
        hidden_bias: Plain::from_fn([1, DIMS[1]], |_, unit| sign(unit)),
        ..zero.clone()
    };
    let by_weight = Exact {
        weight: Plain::from_fn(DIMS, |_, unit| sign(unit) / DIMS[0] as f64),
        ..zero.clone()
    };
    for exact in [zero, by_bias, by_weight] {
        for regularizer in built_in() {
            let name = regularizer.name().to_owned();
            let (value, own) = in_own_graph(&regularizer, &exact, &x, device);
            let added = added_in_training(regularizer, &exact, &x, device);
            assert!(
                value.is_finite() && own.iter().chain(&added).all(|value| value.is_finite()),
                "{name}"
            );
        }
    }
}

fn a_step_with_a_penalty_differs_by_its_gradient(device: &Device) {
    let (exact, x) = (
        Exact::random(6, DIMS, 0.8),
        Plain::binary(7, [ROWS, DIMS[0]], 0.5),
    );
    let step = |regularizers: Vec<Box<dyn Regularizer>>| {
        let trainer = TrainerConfig::new().with_epochs(1).init().unwrap();
        let trainer = (regularizers.into_iter())
            .fold(trainer, |trainer, each| trainer.with_regularizer(each));
        parameter_values(
            trainer
                .fit(exact.rbm(device), &x.tensor(device))
                .unwrap()
                .model(),
        )
    };
    let mut expected: Vec<f64> = step(Vec::new()).into_iter().map(f64::from).collect();
    for regularizer in built_in() {
        for (value, gradient) in expected
            .iter_mut()
            .zip(gradient(regularizer.name(), &x, &exact))
        {
            *value -= 0.1 * gradient;
        }
    }
    assert_close(&step(built_in().into()), &expected, 2e-6);
}

fn the_running_rate_remembers_the_batches_before(device: &Device) {
    let exact = Exact::random(8, DIMS, 1.5);
    let (rbm, config) = (exact.rbm(device), ContrastiveDivergenceConfig::new());
    let mut steps = [
        config.init().unwrap().with_regularizer(sparsity()),
        config.init().unwrap(),
    ];
    let batches = [0.1, 0.9, 0.5].map(|density| Plain::binary(9, [ROWS, DIMS[0]], density));
    let mut before = mean_probs(&batches[0], &exact);
    for x in batches {
        let [with, without] = (steps.each_mut())
            .map(|step| gradient_values(&step.gradients(&rbm, x.tensor(device)).unwrap(), &rbm));
        let added: Vec<f32> = with
            .iter()
            .zip(without)
            .map(|(with, without)| with - without)
            .collect();
        assert_close(
            &added,
            &exact.differences(|moved| sparsity_penalty(&before, &x, moved)),
            1e-6,
        );
        before = before
            .map(|rate| 0.9 * rate)
            .plus(&mean_probs(&x, &exact), 0.1);
    }
}

/// Checks how many times each step in turn counts a penalty that `wrap` changes.
fn check_shares<R: Regularizer + 'static>(wrap: fn(Box<dyn Regularizer>) -> R, shares: &[f64]) {
    let (device, exact) = (default_device(), Exact::random(10, DIMS, 0.8));
    let (rbm, x) = (exact.rbm(&device), Plain::uniform(11, [ROWS, DIMS[0]]));
    // Weight decay is folded into the update, and the others are differentiated.
    for regularizer in built_in().into_iter().take(4) {
        let whole = gradient(regularizer.name(), &x, &exact);
        let config = ContrastiveDivergenceConfig::new();
        let mut steps = [
            config.init().unwrap().with_regularizer(wrap(regularizer)),
            config.init().unwrap(),
        ];
        for share in shares {
            let [with, without] = (steps.each_mut()).map(|step| {
                gradient_values(&step.gradients(&rbm, x.tensor(&device)).unwrap(), &rbm)
            });
            let expected: Vec<f64> = (without.into_iter().zip(&whole))
                .map(|(without, whole)| f64::from(without) + share * whole)
                .collect();
            assert_close(&with, &expected, 2e-6);
        }
    }
}

#[test]
fn a_warm_up_raises_the_strength_along_a_line() {
    let shares = [0.0, 0.0, 0.25, 0.5, 0.75, 1.0, 1.0];
    check_shares(|inner| WarmUp::new(inner, 1..5).unwrap(), &shares);
}

#[test]
fn every_third_step_takes_the_penalty_three_times() {
    check_shares(
        |inner| Every::new(inner, 3).unwrap(),
        &[0.0, 0.0, 3.0, 0.0, 0.0, 3.0],
    );
    check_shares(
        |inner| Every::new(WarmUp::new(inner, 0..4).unwrap(), 3).unwrap(),
        &[0.0, 0.0, 1.5, 0.0, 0.0, 3.0],
    );
    assert!(Every::new(sparsity(), 0).is_err());
}
