//! Binary and categorical units in a layer that has others too.
//!
//! Their kernels pass over the whole layer, which costs less than gathering many scattered columns.

use burn::Tensor;
use burn_rbm_kernels::Noise;

use super::Law;
use super::law::SharedLaw;
use crate::primitives::Primitives;

/// A bias that leaves a binary unit no chance of being on.
const OFF: f32 = -1e6;

pub(super) struct Masked<P: Primitives> {
    law: SharedLaw<P>,
    /// 1 for the law's own units, and 0 for the others.
    mask: P::Matrix,
    /// 0 for its own units, and [`OFF`] for the others.
    off: P::Matrix,
}

impl<P: Primitives> Masked<P> {
    pub(super) fn new(ops: &P, law: SharedLaw<P>, mask: Tensor<2>) -> Self {
        Self {
            law,
            off: ops.load((1.0 - mask.clone()) * OFF),
            mask: ops.load(mask),
        }
    }

    fn bias(&self, ops: &P, bias: &P::Matrix) -> P::Matrix {
        ops.add_scaled(bias.clone(), &self.off, 1.0)
    }
}

impl<P: Primitives> Law<P> for Masked<P> {
    fn means(&self, ops: &P, inputs: P::Matrix, bias: &P::Matrix) -> P::Matrix {
        self.law.means(ops, inputs, &self.bias(ops, bias))
    }

    fn draw(&self, ops: &P, inputs: P::Matrix, bias: &P::Matrix, noise: Noise) -> P::Matrix {
        // The kernels give no probability of exactly 0, and a uniform number can be.
        let probs = ops.multiply(&self.means(ops, inputs, bias), &self.mask);
        self.law.binarize(ops, probs, noise)
    }

    fn log_partition(&self, ops: &P, inputs: &P::Matrix, bias: &P::Matrix) -> Tensor<1> {
        self.law.log_partition(ops, inputs, &self.bias(ops, bias))
    }

    fn binarize(&self, ops: &P, rows: P::Matrix, noise: Noise) -> P::Matrix {
        let probs = ops.multiply(&rows, &self.mask);
        let others = ops.add_scaled(rows, &probs, -1.0);
        ops.add_scaled(others, &self.law.binarize(ops, probs, noise), 1.0)
    }
}
