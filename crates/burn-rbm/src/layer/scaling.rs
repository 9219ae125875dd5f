//! The way between a column's values and what meets the weights.
//!
//! With `x = (v − mean)/deviation` the standardized value, a unit of the variance `σ²` is held as
//! `u = x/σ²`. Its part of the energy is then linear in `u` and the weights, as a binary unit's is.

use burn::Tensor;

use crate::primitives::Primitives;

/// Every row here has a value for each unit of the layer, and leaves those of other types as they are.
#[derive(Clone)]
pub(crate) struct Scaling<M> {
    /// 1 for a unit that is scaled, and 0 for another.
    pub(crate) mask: Tensor<2>,
    pub(super) means: Tensor<2>,
    pub(super) deviations: Tensor<2>,
    /// `σ²`.
    pub(crate) variances: Tensor<2>,
    /// `σ²`, with 0 for the other units.
    pub(super) own_variances: M,
    /// The shift and the scale from `v` to `u`.
    encoding: [M; 2],
    /// The same from `u` to `v`.
    decoding: [M; 2],
}

impl<M> Scaling<M> {
    pub(super) fn new<P: Primitives<Matrix = M>>(
        ops: &P,
        mask: Tensor<2>,
        [means, deviations]: [Tensor<2>; 2],
        log_variance: Tensor<2>,
    ) -> Self {
        let variances = (log_variance * mask.clone()).exp();
        let unit = variances.clone() * deviations.clone();
        Self {
            own_variances: ops.load(variances.clone() * mask.clone()),
            encoding: [-means.clone(), unit.clone().recip()].map(|row| ops.load(row)),
            decoding: [means.clone() / unit.clone(), unit].map(|row| ops.load(row)),
            mask,
            means,
            deviations,
            variances,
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
    pub(super) fn decode_difference<P: Primitives<Matrix = M>>(&self, ops: &P, rows: &M) -> M {
        ops.multiply(rows, &self.decoding[1])
    }

    /// `x = σ²u`, and 0 for the other units.
    pub(crate) fn standardized<P: Primitives<Matrix = M>>(&self, ops: &P, rows: &M) -> M {
        ops.multiply(rows, &self.own_variances)
    }

    /// `dv/du`.
    pub(crate) fn steps(&self) -> Tensor<2> {
        self.variances.clone() * self.deviations.clone()
    }

    /// The variance of each `v`, given the other layer.
    pub(super) fn data_variances(&self) -> Tensor<2> {
        self.variances.clone() * self.deviations.clone().square()
    }
}
