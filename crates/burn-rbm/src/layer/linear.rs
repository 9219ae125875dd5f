//! Gaussian hidden units: `U = γx²/2` and `Γ(a) = a²/2γ + ½·ln(2π/γ)`. Their shape is `ln γ`.

use std::f64::consts::TAU;
use std::sync::Arc;

use burn::Tensor;
use burn_rbm_kernels::Noise;

use super::Law;
use super::law::{SharedLaw, Stretch};
use crate::primitives::Primitives;

/// They fill their layer.
pub(super) struct Linear<M> {
    /// `γ`.
    curvatures: Tensor<2>,
    /// `1/γ`.
    variances: M,
    /// `1/√γ`.
    deviations: M,
}

impl<M: Clone + Send + Sync + 'static> Linear<M> {
    pub(super) fn shared<P: Primitives<Matrix = M>>(ops: &P, shape: &Tensor<2>) -> SharedLaw<P> {
        Arc::new(Self {
            curvatures: shape.clone().exp(),
            variances: ops.load((-shape.clone()).exp()),
            deviations: ops.load((shape.clone() * -0.5).exp()),
        })
    }
}

impl<P: Primitives> Law<P> for Linear<P::Matrix> {
    fn means(&self, ops: &P, inputs: P::Matrix, bias: &P::Matrix) -> P::Matrix {
        ops.affine(inputs, bias, &self.variances)
    }

    fn draw(&self, ops: &P, inputs: P::Matrix, bias: &P::Matrix, noise: Noise) -> P::Matrix {
        ops.affine_normal(inputs, [bias, &self.variances, &self.deviations], noise)
    }

    fn log_partition(&self, ops: &P, inputs: &P::Matrix, bias: &P::Matrix) -> Tensor<1> {
        let scores = ops.affine(inputs.clone(), bias, &self.deviations);
        let widths = (self.curvatures.clone().recip() * TAU).log().sum();
        (ops.row_dots(&scores, &scores) + widths) * 0.5
    }

    fn potential(&self, ops: &P, states: &P::Matrix) -> Option<Tensor<1>> {
        let scaled = ops.multiply(states, &ops.load(self.curvatures.clone()));
        Some(ops.row_dots(&scaled, states) * 0.5)
    }

    fn with_shape(&self, ops: &P, shape: &Tensor<2>) -> Option<SharedLaw<P>> {
        Some(Self::shared(ops, shape))
    }

    fn tail_deviations(&self, ops: &P) -> Option<Tensor<2>> {
        Some(ops.unload(&self.deviations))
    }

    fn stretch(&self, ops: &P, _inputs: &P::Matrix, _bias: &P::Matrix) -> Option<Stretch> {
        Some(Stretch {
            variances: ops.unload(&self.variances),
            shape: self.curvatures.ones_like() * 2.0,
        })
    }
}
