//! Unit types whose values have no bound.

use std::ops::RangeInclusive;

use burn::Tensor;

use crate::tensors::{tensor, values};
use crate::testing::{Plain, assert_close, default_device};
use crate::{
    Error, GaussianStep, Generator, LikelihoodConfig, RbmConfig, TrainerConfig, UnitType, Units,
    VisibleLayer,
};

/// A real number with the variance 1, which is not standardized as the built-in type is.
#[derive(Debug)]
struct Normal;

impl UnitType for Normal {
    fn potential(&self, values: Tensor<2>, _: &[Tensor<2>]) -> Tensor<2> {
        values.square() / 2.0
    }

    fn log_partition(&self, inputs: Tensor<2>, _: &[Tensor<2>]) -> Tensor<2> {
        (inputs.square() + std::f64::consts::TAU.ln()) / 2.0
    }

    fn mean(&self, inputs: Tensor<2>, _: &[Tensor<2>]) -> Tensor<2> {
        inputs
    }

    fn draw(&self, inputs: Tensor<2>, _: &[Tensor<2>], generator: &mut Generator) -> Tensor<2> {
        generator.normal_like(&inputs) + inputs
    }

    fn range(&self) -> RangeInclusive<f32> {
        f32::NEG_INFINITY..=f32::INFINITY
    }
}

/// A Poisson count, whose mean grows exponentially with its input.
#[derive(Debug)]
struct Count;

impl Count {
    /// Only a run that has blown up gets this far, so beyond it the formulas may be rough.
    const LARGE: f64 = 500.0;

    fn log_factorial(count: f32) -> f32 {
        let count = f64::from(count);
        if count > Self::LARGE {
            return (count * (count.ln() - 1.0)) as f32;
        }
        let factors = (1..=count as u32).map(f64::from);
        factors.map(f64::ln).sum::<f64>() as f32
    }

    fn quantile(mean: f32, uniform: f32) -> f32 {
        let mean = f64::from(mean);
        if mean > Self::LARGE {
            return mean.round() as f32;
        }
        let mut count = 0.0;
        let mut mass = (-mean).exp();
        let mut below = mass;
        while below < f64::from(uniform) {
            count += 1.0;
            mass *= mean / count;
            below += mass;
        }
        count as f32
    }
}

impl UnitType for Count {
    fn potential(&self, counts: Tensor<2>, _: &[Tensor<2>]) -> Tensor<2> {
        let logs = values(counts.clone()).into_iter().map(Self::log_factorial);
        tensor(logs.collect(), counts.dims(), &counts.device())
    }

    fn log_partition(&self, inputs: Tensor<2>, _: &[Tensor<2>]) -> Tensor<2> {
        inputs.exp()
    }

    fn mean(&self, inputs: Tensor<2>, _: &[Tensor<2>]) -> Tensor<2> {
        inputs.exp()
    }

    fn draw(&self, inputs: Tensor<2>, _: &[Tensor<2>], generator: &mut Generator) -> Tensor<2> {
        let uniforms = values(generator.uniform_like(&inputs));
        let means = values(inputs.clone().exp()).into_iter().zip(uniforms);
        let counts = means.map(|(mean, uniform)| Self::quantile(mean, uniform));
        tensor(counts.collect(), inputs.dims(), &inputs.device())
    }

    fn range(&self) -> RangeInclusive<f32> {
        0.0..=f32::INFINITY
    }
}

fn normals(count: usize) -> VisibleLayer {
    VisibleLayer::default().then(Units::custom(&Normal), count)
}

#[test]
fn base_rates_reach_a_far_mean() {
    let device = default_device();
    let data = Tensor::<2>::from_floats([[499., -3.], [501., -1.]], &device);
    let rbm = RbmConfig::for_layer(normals(2), 1).init(&device).unwrap();
    let biases = values(rbm.with_base_rates_of(&data).unwrap().visible_bias());
    assert_close(&[biases[0] / 500.0, biases[1] / -2.0], &[1.0; 2], 2e-3);
}

#[test]
fn a_run_that_blows_up_at_the_default_rate_ends_near_independent_columns_at_a_lower_one() {
    let device = default_device();
    let data = Plain::uniform(0, [100, 6]).map(|draw| Count::quantile(30.0, draw as f32).into());
    let data = data.tensor(&device);
    let layer = VisibleLayer::default().then(Units::custom(&Count), 6);
    let rbm = RbmConfig::for_layer(layer, 16).init(&device).unwrap();
    let rbm = rbm.with_base_rates_of(&data).unwrap();
    let trained = TrainerConfig::new()
        .init()
        .unwrap()
        .fit(rbm, &data)
        .unwrap();
    let mut estimator = LikelihoodConfig::new().init().unwrap();
    let found = estimator.measure(trained.model().clone(), &data).unwrap();
    assert!(trained.learning_rate() < 0.1, "{found:?}");
    assert!(found.log_likelihood > 4.0 * found.baseline, "{found:?}");
}

#[test]
fn what_has_no_distribution_is_refused() {
    let device = default_device();
    let both = RbmConfig::for_layer(normals(2), 2).with_hidden_units(Some(Units::Gaussian));
    assert!(matches!(both.init(&device), Err(Error::Pairing { .. })));
    let rbm = RbmConfig::for_layer(normals(1).then(Units::Gaussian, 1), 2)
        .init(&device)
        .unwrap();
    let infinite = Tensor::<2>::from_floats([[f32::INFINITY, 0.]], &device);
    assert!(matches!(rbm.check(&infinite), Err(Error::NotTaken { .. })));
    let trainer = TrainerConfig::new()
        .with_gaussian_step(GaussianStep::Mean)
        .init();
    let undrawn = trainer.unwrap().fit(rbm, &infinite.zeros_like());
    assert!(matches!(undrawn, Err(Error::UnitType { .. })));
}
