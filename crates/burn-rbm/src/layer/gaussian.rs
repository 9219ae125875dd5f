//! Gaussian visible units. Their shape is `ln σ²`.
//!
//! In terms of the [scaled](Scaling) value `u`, the potential is `U = σ²u²/2 + ln deviation`, whose
//! second term makes `exp(−E)/Z` a density over the data's own units. The offset `b²/2σ²` completes
//! the square.

use std::f64::consts::TAU;
use std::sync::Arc;

use burn::Tensor;
use burn_rbm_kernels::Noise;

use super::law::SharedLaw;
use super::variable::Variable;
use super::{Law, Scaling, Statistics};
use crate::Side;
use crate::primitives::Primitives;
use crate::tensors::{tensor, values};

/// A Gaussian variable is a real number, and no more.
pub(super) struct Real;

impl Variable for Real {
    fn has_quadratic_tails(&self) -> bool {
        true
    }
}

pub(super) struct Gaussian<M> {
    scaling: Scaling<M>,
    /// `κ` in the potential `κu²/2`. It is `σ²`, except on the way from the base rates.
    curvatures: Tensor<2>,
    /// `1/κ`, with 0 for the other units.
    precisions: M,
    /// `1/√κ`, which is the deviation of `u`, with 0 for the other units.
    deviations: M,
}

impl<M: Clone + Send + Sync + 'static> Gaussian<M> {
    pub(super) fn shared<P: Primitives<Matrix = M>>(ops: &P, scaling: Scaling<M>) -> SharedLaw<P> {
        let curvatures = scaling.variances.clone();
        Self::curved(ops, scaling, curvatures)
    }

    fn curved<P: Primitives<Matrix = M>>(
        ops: &P,
        scaling: Scaling<M>,
        curvatures: Tensor<2>,
    ) -> SharedLaw<P> {
        let masked = |row| ops.load(row * scaling.mask.clone());
        let precisions = curvatures.clone().recip();
        Arc::new(Self {
            deviations: masked(precisions.clone().sqrt()),
            precisions: masked(precisions),
            curvatures,
            scaling,
        })
    }
}

impl<P: Primitives> Law<P> for Gaussian<P::Matrix> {
    fn means(&self, ops: &P, inputs: P::Matrix, bias: &P::Matrix) -> P::Matrix {
        ops.affine(inputs, bias, &self.precisions)
    }

    fn draw(&self, ops: &P, inputs: P::Matrix, bias: &P::Matrix, noise: Noise) -> P::Matrix {
        ops.affine_normal(inputs, [bias, &self.precisions, &self.deviations], noise)
    }

    /// `a²/2κ + ½·ln(2πσ⁴/κ)`, since the integral is over the data's units.
    fn log_partition(&self, ops: &P, inputs: &P::Matrix, bias: &P::Matrix) -> Tensor<1> {
        let scores = ops.affine(inputs.clone(), bias, &self.deviations);
        let variances = &self.scaling.variances;
        let variances = variances.clone() * (variances.clone() / self.curvatures.clone());
        let widths = ((variances * TAU).log() * self.scaling.mask.clone()).sum();
        (ops.row_dots(&scores, &scores) + widths) * 0.5
    }

    fn potential(&self, ops: &P, states: &P::Matrix) -> Option<Tensor<1>> {
        let jacobian = self.scaling.deviations.clone().log().sum();
        let squares = ops.row_dots(&self.scaling.standardized(ops, states), states);
        Some(squares * 0.5 + jacobian)
    }

    fn offset(&self, ops: &P, bias: &P::Matrix) -> Option<Tensor<1>> {
        Some(ops.row_dots(&ops.multiply(bias, &self.precisions), bias) * 0.5)
    }

    /// `u·(σ²u/2 − inputs − b)`, less a term that no row changes. It has the inputs in it because
    /// `u` falls as `σ²` grows.
    fn shape_gradient(
        &self,
        ops: &P,
        _side: Side,
        bias: &P::Matrix,
        phases: &[Statistics<'_, P::Matrix>],
    ) -> Option<P::Matrix> {
        let slopes = |phase: &Statistics<'_, P::Matrix>| {
            let halves = ops.scale(self.scaling.standardized(ops, phase.states), 0.5);
            let factors = ops.add_scaled(halves, &phase.inputs, -1.0);
            let through_bias = ops.multiply(phase.states, bias);
            ops.add_scaled(ops.multiply(phase.states, &factors), &through_bias, -1.0)
        };
        let slopes = Vec::from_iter(phases.iter().map(slopes));
        let weights = phases.iter().map(|phase| phase.weight);
        let sums = ops.column_sums(&Vec::from_iter(slopes.iter().zip(weights)));
        Some(ops.multiply(&sums, &ops.load(self.scaling.mask.clone())))
    }

    fn with_shape(&self, ops: &P, shape: &Tensor<2>) -> Option<SharedLaw<P>> {
        let old = &self.scaling;
        let standardization = [old.means.clone(), old.deviations.clone()];
        let scaling = Scaling::new(ops, old.mask.clone(), standardization, shape.clone());
        Some(Self::shared(ops, scaling))
    }

    fn scaling(&self) -> Option<&Scaling<P::Matrix>> {
        Some(&self.scaling)
    }

    /// So the chains start as wide as the data, however small a variance the model has learned.
    fn match_rates(&self, ops: &P, biases: &mut [f32], deviations: &[f32]) -> Option<SharedLaw<P>> {
        let scaling = &self.scaling;
        let read = |row: &Tensor<2>| Vec::from_iter(values(row.clone()).into_iter().map(f64::from));
        let mask = read(&scaling.mask);
        let shifts = read(&scaling.means);
        let scales = read(&scaling.deviations);
        let variances = read(&scaling.variances);
        let mut curvatures = vec![1.0; biases.len()];
        for unit in (0..biases.len()).filter(|&unit| mask[unit] == 1.0) {
            // The standardized value `σ²u` is to have this mean and variance.
            let mean = (f64::from(biases[unit]) - shifts[unit]) / scales[unit];
            let variance = (f64::from(deviations[unit]) / scales[unit]).powi(2);
            biases[unit] = (mean * variances[unit] / variance) as f32;
            curvatures[unit] = (variances[unit].powi(2) / variance) as f32;
        }
        self.with_curvatures(ops, &tensor(curvatures, [1, biases.len()], ops.device()))
    }

    fn tail_deviations(&self, ops: &P) -> Option<Tensor<2>> {
        Some(ops.unload(&self.deviations))
    }

    fn curvatures(&self) -> Option<&Tensor<2>> {
        Some(&self.curvatures)
    }

    fn with_curvatures(&self, ops: &P, curvatures: &Tensor<2>) -> Option<SharedLaw<P>> {
        Some(Self::curved(ops, self.scaling.clone(), curvatures.clone()))
    }
}
