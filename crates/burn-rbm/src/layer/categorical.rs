//! Groups of units of which exactly one is on: `Γ(a) = ln Σₖ exp(aₖ)`.

use std::ops::Range;

use burn::Tensor;
use burn_rbm_kernels::Noise;

use super::bernoulli::Bernoulli;
use super::variable::{Moments, Place, Variable};
use super::{Density, Law, Values};
use crate::Result;
use crate::primitives::Primitives;
use crate::tensors::{highest, log_sum_exp};

/// The units of each group. The same kernels take any units between the groups as binary ones.
pub(super) struct OneHotGroups(pub(super) Vec<Range<usize>>);

impl<P: Primitives> Law<P> for OneHotGroups {
    fn means(&self, ops: &P, inputs: P::Matrix, bias: &P::Matrix) -> P::Matrix {
        ops.grouped_means(inputs, bias, &self.0)
    }

    fn draw(&self, ops: &P, inputs: P::Matrix, bias: &P::Matrix, noise: Noise) -> P::Matrix {
        self.draw_scaled(ops, inputs, 1.0, bias, noise)
    }

    fn draw_scaled(
        &self,
        ops: &P,
        inputs: P::Matrix,
        scale: f32,
        bias: &P::Matrix,
        noise: Noise,
    ) -> P::Matrix {
        ops.grouped_draw_scaled(inputs, scale, bias, &self.0, noise)
    }

    fn draw_down(
        &self,
        ops: &P,
        rows: &P::Matrix,
        weight: &P::Matrix,
        bias: &P::Matrix,
        noise: Noise,
    ) -> P::Matrix {
        ops.grouped_down_draw(rows, weight, bias, &self.0, noise)
    }

    fn log_partition(&self, ops: &P, inputs: &P::Matrix, bias: &P::Matrix) -> Tensor<1> {
        ops.grouped_log_sums(inputs, bias, &self.0)
    }

    fn binarize(&self, ops: &P, rows: P::Matrix, noise: Noise) -> P::Matrix {
        ops.grouped_draw(&rows, &self.0, noise)
    }
}

pub(super) struct Categorical;

impl Variable for Categorical {
    fn has_probabilities(&self) -> bool {
        true
    }

    fn arity(&self, size: usize) -> Option<usize> {
        Some(size)
    }

    fn set_state(&self, index: usize, units: &mut [f32]) {
        units[index] = 1.0;
    }

    fn check(&self, values: &[f32], wanted: Values, place: Place<'_>) -> Result<()> {
        Bernoulli.check(values, wanted, place)
    }

    /// One imagined row of each level keeps the bias of an unseen one finite.
    fn base_rate(&self, column: Moments, size: usize) -> [f64; 2] {
        let ones = column.mean * column.rows + 1.0;
        [(ones / (column.rows + size as f64)).ln(), 1.0]
    }

    fn base_means(&self, biases: &[f32]) -> Vec<f32> {
        let biases = Vec::from_iter(biases.iter().copied().map(f64::from));
        let log_sum = log_sum_exp(&biases);
        let mean = |bias: f64| (bias - log_sum).exp() as f32;
        biases.into_iter().map(mean).collect()
    }

    fn to_mode(&self, means: &mut [f32]) {
        let level = highest(means.iter());
        means.fill(0.0);
        means[level] = 1.0;
    }

    fn density(&self, mean: f32, _variance: f32) -> Density {
        Density::discrete(mean, 1.0)
    }
}
