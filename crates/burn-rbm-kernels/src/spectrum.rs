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

/// `∫ exp(fᵀx − xᵀPx/2) dx` for one symmetric precision `P`, and any fields `f`.
pub struct GaussianIntegral {
    /// The Cholesky factor of `P`.
    factor: DMatrix<f64>,
    /// The logarithm of the integral without fields.
    log_volume: f64,
}

impl GaussianIntegral {
    /// `None` if it is infinite.
    pub fn new(precision: &[f64], size: usize) -> Option<Self> {
        let factor = DMatrix::from_column_slice(size, size, precision).cholesky()?;
        Some(Self {
            log_volume: (size as f64 * std::f64::consts::TAU.ln() - factor.ln_determinant()) / 2.0,
            factor: factor.unpack(),
        })
    }

    /// Its logarithm.
    pub fn log(&self, fields: Vec<f64>) -> f64 {
        let mut scores = DVector::from_vec(fields);
        self.factor
            .solve_lower_triangular_unchecked_mut(&mut scores);
        self.log_volume + scores.norm_squared() / 2.0
    }
}
