//! ZCA whitening: x ↦ (C + εI)^(−1/2)·(x − μ), for patches with mean μ and covariance C.

use nalgebra::{DMatrix, DMatrixView, DVector, SymmetricEigen};
use serde::{Deserialize, Serialize};

use super::Recipe;
use crate::error::{Error, Parsed, Result, problem};

/// The matrix has size⁴ entries, and fitting it takes a time of size⁶.
const LARGEST_SIZE: usize = 32;

/// Patches are held in double precision this many at a time.
const BLOCK: usize = 512;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Zca {
    mean: Vec<f32>,
    /// Symmetric, a row for each pixel.
    matrix: Vec<Vec<f32>>,
}

impl Zca {
    pub(super) fn check_request(recipe: &Recipe, count: usize) -> Result<()> {
        let (size, pixels) = (recipe.size(), recipe.pixels());
        if size > LARGEST_SIZE {
            return Err(Error::setting(
                "size",
                format!(
                    "must be at most {LARGEST_SIZE} for ZCA, not {size}; larger patches can be whitened by frequency"
                ),
            ));
        }
        if count <= pixels {
            return Err(Error::setting(
                "count",
                format!("must be more than a patch's {pixels} pixels to fit ZCA, not {count}"),
            ));
        }
        Ok(())
    }

    /// The matrix is scaled to give the patches a variance of 1. `None` if they do not vary.
    pub(super) fn fit(patches: &[f32], pixels: usize, epsilon: f64) -> Option<Self> {
        let count = (patches.len() / pixels) as f64;
        let blocks = || {
            patches
                .chunks(BLOCK * pixels)
                .map(|block| columns(block, pixels))
        };
        let mean = blocks()
            .map(|block| block.column_sum())
            .sum::<DVector<f64>>()
            / count;
        let mut covariance = DMatrix::zeros(pixels, pixels);
        for block in blocks().map(|block| centered(block, &mean)) {
            covariance.gemm(1.0 / count, &block, &block.transpose(), 1.0);
        }
        let mean_eigenvalue = covariance.trace() / pixels as f64;
        if mean_eigenvalue <= 0.0 {
            return None;
        }
        let mut eigen =
            SymmetricEigen::try_new(covariance / mean_eigenvalue, f64::EPSILON, 100 * pixels)?;
        let kept = eigen.eigenvalues.map(|value| value / (value + epsilon));
        let variance = kept.mean() * mean_eigenvalue;
        (eigen.eigenvalues).apply(|value| *value = ((*value + epsilon) * variance).sqrt().recip());
        let matrix = eigen.recompose();
        // One triangle serves for both, so that rounding leaves the matrix symmetric.
        let entry = |i: usize, j: usize| matrix[(i.max(j), i.min(j))] as f32;
        Some(Self {
            mean: mean.iter().map(|&value| value as f32).collect(),
            matrix: (0..pixels)
                .map(|i| (0..pixels).map(|j| entry(i, j)).collect())
                .collect(),
        })
    }

    pub(super) fn apply(&self, patches: &mut [f32]) {
        let pixels = self.mean.len();
        let mean = DVector::from_column_slice(&self.mean).cast();
        let matrix = columns(&self.matrix.concat(), pixels);
        for block in patches.chunks_mut(BLOCK * pixels) {
            let white = &matrix * centered(columns(block, pixels), &mean);
            for (value, &white) in block.iter_mut().zip(&white) {
                *value = white as f32;
            }
        }
    }

    /// Fails unless fitting could have given this for patches of so many pixels.
    pub(super) fn check(&self, pixels: usize) -> Parsed<()> {
        let vectors = || self.matrix.iter().chain([&self.mean]);
        if self.matrix.len() != pixels || vectors().any(|vector| vector.len() != pixels) {
            return Err(problem!("zca does not fit patches of {pixels} pixels"));
        }
        if !vectors().flatten().all(|value| value.is_finite()) {
            return Err(problem!("zca has a value that is not finite"));
        }
        let matrix = &self.matrix;
        let is_sound =
            |i: usize| matrix[i][i] > 0.0 && (0..i).all(|j| matrix[i][j] == matrix[j][i]);
        match (0..pixels).all(is_sound) {
            true => Ok(()),
            false => Err(problem!(
                "zca's matrix is not symmetric with a positive diagonal"
            )),
        }
    }
}

/// A patch a column.
fn columns(patches: &[f32], pixels: usize) -> DMatrix<f64> {
    DMatrixView::from_slice(patches, pixels, patches.len() / pixels).map(f64::from)
}

fn centered(mut patches: DMatrix<f64>, mean: &DVector<f64>) -> DMatrix<f64> {
    for mut patch in patches.column_iter_mut() {
        patch -= mean;
    }
    patches
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_correlated_pixels_give_the_closed_form() {
        // Around (5, 7), the variance is 9 along (1, 1) and 1 along (1, −1), so ε is 0.05.
        let mut patches = [8.0, 10.0, 2.0, 4.0, 6.0, 6.0, 4.0, 8.0];
        Zca::fit(&patches, 2, 0.01).unwrap().apply(&mut patches);
        let (long, short) = (3.0 / 9.05_f32.sqrt(), 1.0 / 1.05_f32.sqrt());
        let deviation = ((long * long + short * short) / 2.0).sqrt();
        let (long, short) = (long / deviation, short / deviation);
        let expected = [long, long, -long, -long, short, -short, -short, short];
        for (found, expected) in patches.iter().zip(expected) {
            assert!((found - expected).abs() < 1e-6, "{patches:?}");
        }
    }

    #[test]
    fn equal_patches_cannot_be_whitened() {
        assert_eq!(Zca::fit(&[1.0, -1.0].repeat(5), 2, 0.01), None);
    }
}
