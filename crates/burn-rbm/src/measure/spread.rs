//! How much rows vary, beside what they have in common.

use burn::Tensor;
use burn::tensor::Device;

use crate::batch::sample;
use crate::tensors::{tensor, total};
use crate::{Error, Examples, Generator, Result};

const POWER_STEPS: usize = 12;

/// Sums over a data set's columns, on a sample of up to 1,000 rows.
///
/// Where the means outweigh the variance, they swamp a gradient that is not
/// [centered](crate::TrainerConfig::with_centered).
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Spread {
    /// Of the squared means.
    pub squared_mean: f64,
    /// Of the variances.
    pub variance: f64,
    /// The variance along the first principal component. It is how sharply the likelihood curves
    /// at the start of training, so a learning rate should not be far above its inverse.
    pub principal_variance: f64,
}

impl Spread {
    /// Measures `data` on `device`.
    pub fn of(data: &dyn Examples, device: &Device) -> Result<Self> {
        if data.has_gaps() {
            return Err(Error::Gaps);
        }
        let rows = sample(data, 1, 0, &device.clone().without_autodiff())?;
        let means = rows.clone().mean_dim(0);
        let offsets = rows - means.clone();
        Ok(Self {
            principal_variance: principal_axis(&offsets, POWER_STEPS).1,
            variance: total(offsets.square().mean_dim(0)),
            squared_mean: total(means.square()),
        })
    }
}

/// The first principal axis as a column, and the variance along it, by so many `steps` of power iteration.
pub(super) fn principal_axis(offsets: &Tensor<2>, steps: usize) -> (Tensor<2>, f64) {
    let [rows, columns] = offsets.dims();
    let start = Generator::new(0).normals([columns, 1], 1.0);
    let mut axis = tensor(start, [columns, 1], &offsets.device());
    let mut variance = 0.0;
    for _ in 0..steps {
        axis = offsets
            .clone()
            .transpose()
            .matmul(offsets.clone().matmul(axis))
            / rows as f64;
        variance = total(axis.clone().square()).sqrt();
        axis = axis / variance.max(1e-20);
    }
    (axis, variance)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Plain, assert_close, default_device};

    #[test]
    fn two_copies_of_a_column_are_one_component() {
        let rows = Plain::from_fn([4, 3], |row, column| (row >> (column / 2) & 1) as f64);
        let spread = Spread::of(&rows.tensor(&default_device()), &default_device()).unwrap();
        let found = [
            spread.squared_mean,
            spread.variance,
            spread.principal_variance,
        ];
        assert_close(&found, &[0.75, 0.75, 0.5], 1e-4);
    }
}
