//! What the penalties on groups share.

use burn::Tensor;

use crate::Groups;

/// Keeps the slope of a square root finite at zero.
const EPSILON: f64 = 1e-8;

/// [`Groups::sums`], for a layer that has been [checked](super::Regularizer::check).
pub(super) fn sums(groups: &Groups, values: Tensor<2>) -> Tensor<2> {
    let sums = groups.sums(values);
    sums.unwrap_or_else(|error| panic!("{error}; `checked_penalty` returns this as an error"))
}

/// `Σ √(each group's sum of squares + ε)`, over the rows and the groups.
pub(super) fn mixed_norm(groups: &Groups, squares: Tensor<2>) -> Tensor<1> {
    (sums(groups, squares) + EPSILON).sqrt().sum()
}
