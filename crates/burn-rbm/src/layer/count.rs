//! Count units: `x` is 0, 1, 2, …, `U = ln x!` and `Γ(a) = exp(a)`. Given the other layer, `x` is Poisson.

use std::iter::zip;

use burn::Tensor;
use burn_rbm_kernels::{Noise, log_factorial};

use super::cells::{COUNT_KEY, draw_each, sum_each};
use super::law::SharedLaw;
use super::variable::{Moments, Place, Variable, require_taken};
use super::{Density, Law, Units, Values};
use crate::Result;
use crate::primitives::Primitives;

/// Beyond this, an `f32` does not hold every whole number.
const LARGEST: f32 = 16_777_216.0;

/// The mean at this input is far beyond any count, and still finite when many are added up.
const HIGHEST_INPUT: f32 = 40.0;

const LEAST_MEAN: f32 = 1e-12;

pub(super) struct Poissons {
    is_own: Vec<bool>,
    /// 1 for its own units, and 0 for the others.
    mask: Tensor<2>,
}

impl Poissons {
    pub(super) fn new(is_own: Vec<bool>, row: impl FnOnce(Vec<f32>) -> Tensor<2>) -> Self {
        Self {
            mask: row(is_own.iter().copied().map(f32::from).collect()),
            is_own,
        }
    }

    fn rates<P: Primitives>(&self, ops: &P, inputs: P::Matrix, bias: &P::Matrix) -> Tensor<2> {
        let inputs = ops.unload(&ops.add_bias(inputs, bias));
        inputs.clamp_max(HIGHEST_INPUT).exp() * self.mask.clone()
    }
}

impl<P: Primitives> Law<P> for Poissons {
    fn means(&self, ops: &P, inputs: P::Matrix, bias: &P::Matrix) -> P::Matrix {
        ops.load(self.rates(ops, inputs, bias))
    }

    fn draw(&self, ops: &P, inputs: P::Matrix, bias: &P::Matrix, noise: Noise) -> P::Matrix {
        let rates = self.rates(ops, inputs, bias);
        ops.load(draw_each(
            rates,
            noise.child(COUNT_KEY),
            |draws, _, rate| draws.poisson(rate),
        ))
    }

    fn log_partition(&self, ops: &P, inputs: &P::Matrix, bias: &P::Matrix) -> Tensor<1> {
        let rates = self.rates(ops, inputs.clone(), bias);
        rates.sum_dim(1).squeeze_dim(1)
    }

    fn potential(&self, ops: &P, states: &P::Matrix) -> Option<Tensor<1>> {
        Some(sum_each(ops.unload(states), |unit, count| {
            match self.is_own[unit] {
                true => log_factorial(count),
                false => 0.0,
            }
        }))
    }

    fn match_rates(
        &self,
        _ops: &P,
        biases: &mut [f32],
        _deviations: &[f32],
    ) -> Option<SharedLaw<P>> {
        for (bias, _) in zip(biases, &self.is_own).filter(|(_, is_own)| **is_own) {
            *bias = bias.max(LEAST_MEAN).ln();
        }
        None
    }
}

pub(super) struct Count;

impl Variable for Count {
    fn is_whole(&self) -> bool {
        true
    }

    fn check(&self, values: &[f32], wanted: Values, place: Place<'_>) -> Result<()> {
        let takes = |value: f32| (0.0..=LARGEST).contains(&value) && wanted.allows_as_whole(value);
        require_taken(values, takes, Units::Count, place)
    }

    /// One imagined row with a 1 keeps the bias of a column of zeros finite.
    fn base_rate(&self, column: Moments, _size: usize) -> [f64; 2] {
        let mean = column.mean + (1.0 - column.mean).max(0.0) / (column.rows + 1.0);
        [mean, column.variance.max(mean).sqrt()]
    }

    fn to_mode(&self, means: &mut [f32]) {
        means[0] = means[0].round();
    }

    fn density(&self, mean: f32, _variance: f32) -> Density {
        Density::Discrete {
            log_on: mean.max(LEAST_MEAN).ln() - mean,
            log_off: -mean,
        }
    }
}
