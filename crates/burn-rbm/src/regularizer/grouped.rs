//! What the penalties on groups share.

use burn::Tensor;

use crate::Groups;

/// Keeps the slope of a square root finite at zero.
const EPSILON: f64 = 1e-8;

/// [`Groups::sums`]. For a layer that the groups do not fit they are NaN, since a penalty cannot fail.
pub(super) fn sums(groups: &Groups, values: Tensor<2>) -> Tensor<2> {
    let dims = [values.dims()[0], groups.count()];
    (groups.sums(values.clone())).unwrap_or_else(|_| (values.sum_dim(1) * f32::NAN).expand(dims))
}

/// `Σ √(each group's sum of squares + ε)`, over the rows and the groups.
pub(super) fn mixed_norm(groups: &Groups, squares: Tensor<2>) -> Tensor<1> {
    (sums(groups, squares) + EPSILON).sqrt().sum()
}
