//! Binary units: `x` is 0 or 1, and `Γ(a) = softplus(a)`.

use burn::Tensor;
use burn_rbm_kernels::Noise;

use super::variable::{Moments, Place, Variable, first_without};
use super::{Density, Law, Values};
use crate::primitives::Primitives;
use crate::tensors::log_sum_exp;
use crate::{Error, Result};

pub(super) struct Bernoulli;

impl<P: Primitives> Law<P> for Bernoulli {
    fn means(&self, ops: &P, inputs: P::Matrix, bias: &P::Matrix) -> P::Matrix {
        ops.logistic(inputs, bias)
    }

    fn draw(&self, ops: &P, inputs: P::Matrix, bias: &P::Matrix, noise: Noise) -> P::Matrix {
        ops.draw(inputs, 1.0, bias, noise)
    }

    fn draw_scaled(
        &self,
        ops: &P,
        inputs: P::Matrix,
        scale: f32,
        bias: &P::Matrix,
        noise: Noise,
    ) -> P::Matrix {
        ops.draw(inputs, scale, bias, noise)
    }

    fn draw_down(
        &self,
        ops: &P,
        rows: &P::Matrix,
        weight: &P::Matrix,
        bias: &P::Matrix,
        noise: Noise,
    ) -> P::Matrix {
        ops.down_draw(rows, weight, bias, noise)
    }

    fn log_partition(&self, ops: &P, inputs: &P::Matrix, bias: &P::Matrix) -> Tensor<1> {
        ops.softplus_sums(inputs, bias)
    }

    fn binarize(&self, ops: &P, rows: P::Matrix, noise: Noise) -> P::Matrix {
        ops.bernoulli(&rows, noise)
    }
}

impl Variable for Bernoulli {
    fn has_probabilities(&self) -> bool {
        true
    }

    fn arity(&self, _size: usize) -> Option<usize> {
        Some(2)
    }

    fn set_state(&self, index: usize, units: &mut [f32]) {
        units[0] = index as f32;
    }

    fn check(&self, values: &[f32], wanted: Values, place: Place<'_>) -> Result<()> {
        let is_probability = |value| (0.0..=1.0).contains(&value);
        if let Some((row, column, value)) = first_without(values, is_probability, place) {
            return Err(Error::OutOfRange { row, column, value });
        }
        let is_state = |value| value == 0.0 || value == 1.0;
        if wanted == Values::States
            && let Some((row, column, value)) = first_without(values, is_state, place)
        {
            return Err(Error::NotBinary { row, column, value });
        }
        Ok(())
    }

    /// One imagined row of each value keeps the bias of a constant column finite.
    fn base_rate(&self, column: Moments, _size: usize) -> [f64; 2] {
        let ones = column.mean * column.rows + 1.0;
        [(ones / (column.rows + 2.0 - ones)).ln(), 1.0]
    }

    fn base_means(&self, biases: &[f32]) -> Vec<f32> {
        let bias = f64::from(biases[0]);
        vec![(bias - log_sum_exp(&[bias, 0.0])).exp() as f32]
    }

    fn to_mode(&self, means: &mut [f32]) {
        means[0] = means[0].round();
    }

    fn density(&self, mean: f32, _variance: f32) -> Density {
        Density::discrete(mean, 1.0 - mean)
    }
}
