//! The distribution of a layer, given what the other layer sends it.

use burn::Tensor;
use burn_rbm_kernels::Noise;

use super::VisibleLayer;
use crate::primitives::Primitives;

impl VisibleLayer {
    pub(crate) fn means<P: Primitives>(
        &self,
        ops: &P,
        inputs: P::Matrix,
        bias: &P::Matrix,
    ) -> P::Matrix {
        match self.groups() {
            [] => ops.logistic(inputs, bias),
            groups => ops.grouped_means(inputs, bias, groups),
        }
    }

    pub(crate) fn draw<P: Primitives>(
        &self,
        ops: &P,
        means: &P::Matrix,
        noise: Noise,
    ) -> P::Matrix {
        match self.groups() {
            [] => ops.bernoulli(means, noise),
            groups => ops.grouped_draw(means, groups, noise),
        }
    }

    /// A draw from the means for `scale·inputs`.
    pub(crate) fn sample<P: Primitives>(
        &self,
        ops: &P,
        inputs: P::Matrix,
        scale: f32,
        bias: &P::Matrix,
        noise: Noise,
    ) -> P::Matrix {
        match self.groups() {
            [] => ops.draw(inputs, scale, bias, noise),
            _ => self.draw(ops, &self.means(ops, ops.scale(inputs, scale), bias), noise),
        }
    }

    /// For each row, `ln Σᵥ exp(vᵀ(inputs + bias))` over the layer's states.
    pub(crate) fn log_sums<P: Primitives>(
        &self,
        ops: &P,
        inputs: &P::Matrix,
        bias: &P::Matrix,
    ) -> Tensor<1> {
        match self.groups() {
            [] => ops.softplus_sums(inputs, bias),
            groups => ops.grouped_log_sums(inputs, bias, groups),
        }
    }

    /// For each row, `−ln p(visible)`.
    pub(crate) fn cross_entropy<P: Primitives>(
        &self,
        ops: &P,
        visible: &P::Matrix,
        inputs: &P::Matrix,
        bias: &P::Matrix,
    ) -> Tensor<1> {
        self.log_sums(ops, inputs, bias)
            - ops.row_dots(visible, inputs)
            - ops.row_dots(visible, bias)
    }
}
