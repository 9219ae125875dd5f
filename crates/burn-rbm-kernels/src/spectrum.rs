//! The little dense algebra that two real-valued layers need, in `f64`.

use nalgebra::{DMatrix, DVector};

/// For the Gram matrix `AᵀA` of this `size`: the symmetric `S` such that `A + AS` has each squared
/// singular value of `A` that is above `limit` lowered to it, and the rest as they are.
///
/// It is `None` if there is none above, or if a value is not finite.
pub fn eigenvalue_shrinkage(gram: &[f32], size: usize, limit: f64) -> Option<Vec<f32>> {
    if !gram.iter().all(|value| value.is_finite()) {
        return None;
    }
    let gram = DMatrix::from_iterator(size, size, gram.iter().map(|&value| f64::from(value)));
    // This test costs a small share of the decomposition.
    let room = DMatrix::identity(size, size) * limit - &gram;
    if room.cholesky().is_some() {
        return None;
    }
    let mut parts = gram.symmetric_eigen();
    parts
        .eigenvalues
        .apply(|value| *value = (limit / value.max(limit)).sqrt() - 1.0);
    Some(parts.recompose().iter().map(|&each| each as f32).collect())
}

/// `ln ∫ exp(fᵀx − xᵀPx/2) dx` for the symmetric `precision` `P`, and each `f` of the `fields`.
///
/// It is `None` if the integral is infinite.
pub fn log_gaussian_integral(precision: &[f64], fields: &[f64]) -> Option<f64> {
    let size = fields.len();
    let factor = DMatrix::from_column_slice(size, size, precision).cholesky()?;
    let fields = DVector::from_column_slice(fields);
    let volume = size as f64 * std::f64::consts::TAU.ln() - factor.ln_determinant();
    Some((volume + fields.dot(&factor.solve(&fields))) / 2.0)
}
