use burn::tensor::Device;

use super::*;
use crate::primitives::Portable;
use crate::regularizer::{
    EntropyConfig, OrthonormalConfig, ReconstructionConfig, SparsityConfig, WeightDecayConfig,
};
use crate::testing::{Exact, Plain, assert_close, default_device, gradient_values};

on_every_backend!(
    the_mean_gradient_nears_the_exact_one_as_k_grows,
    persistent_chains_reach_the_exact_gradient,
    single_steps_agree_with_the_portable_form_on_the_default_backend,
    a_centered_step_is_a_step_of_the_centered_parameters,
);

const ROWS: usize = 20_000;

/// A term's variance is at most 1/4, so this is 4.5 standard deviations of a mean.
const SAMPLING_ERROR: f64 = 0.016;

/// A model that mixes slowly, and data that is far from it.
fn case() -> (Exact, Plain) {
    let weight = Plain::from_fn([4, 3], |_, _| 1.5);
    let bias = |units, value| Plain::from_fn([1, units], |_, _| value);
    let exact = Exact {
        weight,
        visible_bias: bias(4, -2.0),
        hidden_bias: bias(3, -3.0),
    };
    (exact, Plain::binary(1, [ROWS, 4], 0.1))
}

fn distance(found: &[f32], expected: &[f64]) -> f64 {
    found
        .iter()
        .zip(expected)
        .map(|(&a, b)| (f64::from(a) - b).abs())
        .fold(0.0, f64::max)
}

fn the_mean_gradient_nears_the_exact_one_as_k_grows(device: &Device) {
    let (exact, data) = case();
    let (rbm, shares) = (exact.rbm(device), Exact::histogram(&data));
    let likelihood = exact.contrast(&exact.marginal(), &shares);
    let distances = [1, 3, 25].map(|steps| {
        let mut step = ContrastiveDivergenceConfig::new()
            .with_gibbs_steps(steps)
            .init()
            .unwrap();
        let gradient = gradient_values(&step.gradients(&rbm, data.tensor(device)).unwrap(), &rbm);
        assert_close(
            &gradient,
            &exact.contrast(&exact.after_gibbs(&shares, steps), &shares),
            SAMPLING_ERROR,
        );
        distance(&gradient, &likelihood)
    });
    assert!(
        distances[0] > distances[1] + 0.1 && distances[1] > 0.1,
        "{distances:?}"
    );
    assert!(distances[2] < SAMPLING_ERROR, "{distances:?}");
}

fn persistent_chains_reach_the_exact_gradient(device: &Device) {
    let (exact, data) = case();
    let (rbm, shares, data) = (
        exact.rbm(device),
        Exact::histogram(&data),
        data.tensor(device),
    );
    let mut step = ContrastiveDivergenceConfig::new()
        .with_sampler(Sampler::Pcd)
        .init()
        .unwrap();
    for _ in 0..25 {
        step.gradients(&rbm, data.clone()).unwrap();
    }
    // A short batch leaves the chains as many as they were, and each side has its own average.
    let gradient = gradient_values(
        &step.gradients(&rbm, data.narrow(0, 0, ROWS / 2)).unwrap(),
        &rbm,
    );
    assert_close(
        &gradient,
        &exact.contrast(&exact.marginal(), &shares),
        SAMPLING_ERROR,
    );
}

/// Each chain of this model stays for ever in the mode where it starts.
#[test]
fn renewed_chains_forget_their_start_at_the_stated_rate() {
    const STEPS: i32 = 40;
    let device = default_device();
    let value = |value| Plain::from_fn([1, 1], |_, _| value);
    let frozen = Exact {
        weight: value(80.0),
        visible_bias: value(-40.0),
        hidden_bias: value(-40.0),
    };
    let rbm = frozen.rbm(&device);
    let batch = |rows, value| Plain::from_fn([rows, 1], |_, _| value).tensor(&device);
    let kept = f64::from(1.0 - sampler::RENEWAL).powi(STEPS);
    for (sampler, still_on) in [(Sampler::Pcd, 1.0), (Sampler::Renewed, kept)] {
        let config = ContrastiveDivergenceConfig::new().with_sampler(sampler);
        let mut step = config.init().unwrap();
        let mut gradients = step.gradients(&rbm, batch(ROWS, 1.0)).unwrap();
        for _ in 0..STEPS {
            gradients = step.gradients(&rbm, batch(7, 0.0)).unwrap();
        }
        let found = gradient_values(&gradients, &rbm);
        assert_close(&found, &[still_on; 3], SAMPLING_ERROR);
    }
}

fn single_steps_agree_with_the_portable_form_on_the_default_backend(device: &Device) {
    let (exact, data) = (
        Exact::random(5, [131, 70], 0.2),
        Plain::binary(6, [11, 131], 0.2),
    );
    for sampler in [Sampler::Cd, Sampler::Pcd] {
        let config = ContrastiveDivergenceConfig::new()
            .with_sampler(sampler)
            .with_gibbs_steps(2);
        let [mut step, mut reference] = [(); 2].map(|()| {
            (config.init().unwrap())
                .with_regularizer(EntropyConfig::new(0.1).init().unwrap())
                .with_regularizer(ReconstructionConfig::new(0.01).init().unwrap())
                .with_regularizer(WeightDecayConfig::new(0.1).init().unwrap())
        });
        let home = default_device();
        let (rbm, at_home) = (exact.rbm(device), exact.rbm(&home));
        for _ in 0..2 {
            let found = step.gradients(&rbm, data.tensor(device)).unwrap();
            let expected = reference
                .run(Portable::new(&home), &at_home, data.tensor(&home))
                .unwrap();
            assert_close(
                &gradient_values(&found, &rbm),
                &gradient_values(&expected, &at_home),
                1e-5,
            );
        }
    }
}

fn a_centered_step_is_a_step_of_the_centered_parameters(device: &Device) {
    let exact = Exact::random(7, [7, 5], 0.8);
    let rbm = exact.rbm(device);
    // The penalties add thin terms, a dense one, decay, and a gradient for the hidden bias.
    let mut steps = [true, false].map(|centered| {
        (ContrastiveDivergenceConfig::new()
            .with_centered(centered)
            .init()
            .unwrap())
        .with_regularizer(ReconstructionConfig::new(0.02).init().unwrap())
        .with_regularizer(SparsityConfig::new(2.0).init().unwrap())
        .with_regularizer(OrthonormalConfig::new(0.05).init().unwrap())
        .with_regularizer(WeightDecayConfig::new(0.1).init().unwrap())
    });
    let all = Plain::binary(8, [12, 7], 0.4);
    for end in [4, 8, 12] {
        let [batch, seen] = [end - 4, 0].map(|start| all.select(&Vec::from_iter(start..end)));
        let [found, plain] = (steps.each_mut()).map(|step| {
            gradient_values(&step.gradients(&rbm, batch.tensor(device)).unwrap(), &rbm)
        });

        let mu = Plain::from_fn([1, end], |_, _| 1.0 / end as f64).times(&seen);
        let inputs = seen.times(&exact.weight).plus(&exact.hidden_bias, 1.0);
        let probs = inputs.map(|input| 1.0 / (1.0 + (-input).exp()));
        let nu = Plain::from_fn([1, end], |_, _| 1.0 / end as f64).times(&probs);
        // The plain parameters of a centered model. It is linear, and so maps steps too.
        let uncentered = |model: &Exact| {
            let visible = model
                .visible_bias
                .plus(&nu.times(&model.weight.transposed()), -1.0);
            let hidden = model.hidden_bias.plus(&mu.times(&model.weight), -1.0);
            [model.weight.values.clone(), visible.values, hidden.values].concat()
        };
        let step = exact.differences(|model| {
            let pairs = uncentered(model).into_iter().zip(&plain);
            pairs.map(|(value, &slope)| value * f64::from(slope)).sum()
        });
        let part = |first: usize, dims: [usize; 2]| {
            Plain::from_fn(dims, |row, column| step[first + row * dims[1] + column])
        };
        let step = Exact {
            weight: part(0, [7, 5]),
            visible_bias: part(35, [1, 7]),
            hidden_bias: part(42, [1, 5]),
        };
        assert_close(&found, &uncentered(&step), 1e-5);
    }
}
