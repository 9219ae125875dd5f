//! Gaussian visible units, in the form that makes them look like the others.
//!
//! With `x = (v − mean)/deviation` the standardized value, a unit is held as `u = x/σ²`. Then
//! `−E = uᵀ(b + Wh) + cᵀh − Σ σ²u²/2 − Σ b²/2σ² − Σ ln deviation`, which has the binary units' form
//! but for terms without a hidden unit. The last of them makes `exp(−E)/Z` a density over `v`.

use std::f64::consts::TAU;

use burn::Tensor;
use burn_rbm_kernels::Noise;

use super::VisibleLayer;
use crate::examples::tensor;
use crate::primitives::Primitives;

/// A bias that leaves a binary unit no chance of being on.
const OFF: f32 = -1e6;

/// The standardization, as rows.
#[derive(Clone)]
pub(crate) struct Scaling {
    pub(crate) means: Tensor<2>,
    pub(crate) deviations: Tensor<2>,
}

/// Every row here has a value for each visible unit.
#[derive(Clone)]
pub(crate) struct Gaussians<M> {
    /// 1 for a Gaussian unit, and 0 for another.
    pub(crate) mask: Tensor<2>,
    pub(crate) scaling: Scaling,
    /// `σ²`, and 1 for the other units.
    pub(crate) variances: Tensor<2>,
    /// `None` if there are no other units.
    others: Option<Others<M>>,
    spread: Spread<M>,
    /// The shift and the scale from `v` to `u`, and from `u` to `v`.
    encoding: [M; 2],
    decoding: [M; 2],
}

#[derive(Clone)]
struct Others<M> {
    /// 1 for these units, and 0 for a Gaussian one.
    mask: M,
    /// 0 for these units, and [`OFF`] for a Gaussian one.
    off: M,
}

/// `σ²`, `1/σ²` and `1/σ`, each with 0 for the other units.
#[derive(Clone)]
struct Spread<M> {
    variances: M,
    precisions: M,
    deviations: M,
}

impl<M> Spread<M> {
    fn new<P: Primitives<Matrix = M>>(ops: &P, mask: &Tensor<2>, variances: &Tensor<2>) -> Self {
        let (masked, precisions) = (
            |row| ops.load(row * mask.clone()),
            variances.clone().recip(),
        );
        Self {
            variances: masked(variances.clone()),
            deviations: masked(precisions.clone().sqrt()),
            precisions: masked(precisions),
        }
    }
}

impl<M: Clone> Gaussians<M> {
    pub(crate) fn new<P: Primitives<Matrix = M>>(
        ops: &P,
        layer: &VisibleLayer,
        log_variance: Tensor<2>,
        scaling: Scaling,
    ) -> Self {
        let (device, dtype) = (
            log_variance.device().without_autodiff(),
            log_variance.dtype(),
        );
        let ones = layer.are_gaussian().map(f32::from).collect();
        let mask = tensor(ones, [1, layer.width()], &device).cast(dtype);
        let others = layer.are_gaussian().any(|is| !is).then(|| Others {
            mask: ops.load(1.0 - mask.clone()),
            off: ops.load(mask.clone() * OFF),
        });
        let [means, deviations] =
            [scaling.means, scaling.deviations].map(|row| row.without_autodiff().cast(dtype));
        let scaling = Scaling { means, deviations };
        Self::assembled(ops, mask, others, scaling, log_variance)
    }

    /// The same units after a step of their variance.
    pub(crate) fn with_log_variance<P: Primitives<Matrix = M>>(
        self,
        ops: &P,
        log_variance: Tensor<2>,
    ) -> Self {
        Self::assembled(ops, self.mask, self.others, self.scaling, log_variance)
    }

    fn assembled<P: Primitives<Matrix = M>>(
        ops: &P,
        mask: Tensor<2>,
        others: Option<Others<M>>,
        scaling: Scaling,
        log_variance: Tensor<2>,
    ) -> Self {
        let variances = (log_variance * mask.clone()).exp();
        let (means, unit) = (
            &scaling.means,
            variances.clone() * scaling.deviations.clone(),
        );
        Self {
            spread: Spread::new(ops, &mask, &variances),
            encoding: [-means.clone(), unit.clone().recip()].map(|row| ops.load(row)),
            decoding: [means.clone() / unit.clone(), unit].map(|row| ops.load(row)),
            mask,
            scaling,
            variances,
            others,
        }
    }

    /// Units that are encoded as these are, but have `Σ curvatures·u²/2` in their energy.
    pub(crate) fn with_curvatures<P: Primitives<Matrix = M>>(
        &self,
        ops: &P,
        curvatures: &Tensor<2>,
    ) -> Self {
        Self {
            spread: Spread::new(ops, &self.mask, curvatures),
            ..self.clone()
        }
    }

    /// From `v` to `u`.
    pub(super) fn encode<P: Primitives<Matrix = M>>(&self, ops: &P, rows: M) -> M {
        ops.affine(rows, &self.encoding[0], &self.encoding[1])
    }

    /// From `u` to `v`.
    pub(super) fn decode<P: Primitives<Matrix = M>>(&self, ops: &P, rows: M) -> M {
        ops.affine(rows, &self.decoding[0], &self.decoding[1])
    }

    /// From a difference of two `u` to that of their `v`.
    pub(crate) fn decode_difference<P: Primitives<Matrix = M>>(&self, ops: &P, rows: &M) -> M {
        ops.multiply(rows, &self.decoding[1])
    }

    /// `x = σ²u`, and 0 for the other units.
    pub(crate) fn standardized<P: Primitives<Matrix = M>>(&self, ops: &P, rows: &M) -> M {
        ops.multiply(rows, &self.spread.variances)
    }

    /// `(inputs + bias)/σ²`, and 0 for the other units.
    pub(super) fn means<P: Primitives<Matrix = M>>(&self, ops: &P, inputs: M, bias: &M) -> M {
        ops.affine(inputs, bias, &self.spread.precisions)
    }

    /// A draw around `means`, which leaves the other units as they are.
    pub(super) fn draw<P: Primitives<Matrix = M>>(&self, ops: &P, means: M, noise: Noise) -> M {
        ops.add_normal(means, &self.spread.deviations, noise)
    }

    /// For each row, `Σ σ²u²/2 + Σ ln deviation`.
    pub(super) fn quadratic<P: Primitives<Matrix = M>>(&self, ops: &P, rows: &M) -> Tensor<1> {
        let jacobian = self.scaling.deviations.clone().log().sum();
        ops.row_dots(&self.standardized(ops, rows), rows) * 0.5 + jacobian
    }

    /// `Σ b²/2σ²`, which completes the square.
    pub(crate) fn completion<P: Primitives<Matrix = M>>(&self, ops: &P, bias: &M) -> Tensor<1> {
        ops.row_dots(&ops.multiply(bias, &self.spread.precisions), bias) * 0.5
    }

    /// For each row, `ln ∫ exp(uᵀ(inputs + bias) − quadratic) dv` over the Gaussian units.
    pub(super) fn log_integrals<P: Primitives<Matrix = M>>(
        &self,
        ops: &P,
        inputs: &M,
        bias: &M,
    ) -> Tensor<1> {
        let scores = ops.affine(inputs.clone(), bias, &self.spread.deviations);
        let widths = ((self.variances.clone() * TAU).log() * self.mask.clone()).sum();
        (ops.row_dots(&scores, &scores) + widths) * 0.5
    }

    /// A bias with which the discrete formulas give 0 for the Gaussian units, if there are others.
    pub(super) fn others_bias<P: Primitives<Matrix = M>>(&self, ops: &P, bias: &M) -> Option<M> {
        Some(ops.add_scaled(bias.clone(), &self.others.as_ref()?.off, 1.0))
    }

    /// The rows with 0 for the Gaussian units, if there are others.
    pub(super) fn others_part<P: Primitives<Matrix = M>>(&self, ops: &P, rows: &M) -> Option<M> {
        Some(ops.multiply(rows, &self.others.as_ref()?.mask))
    }
}
