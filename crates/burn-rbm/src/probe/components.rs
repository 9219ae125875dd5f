//! Principal components, the linear model that an autoencoder has to beat.

use std::iter::zip;

use burn::Tensor;
use burn::tensor::Device;

use crate::batch::{Weighing, choose_rows, chunks, fetch};
use crate::error::{require_size, require_some};
use crate::primitives::Product;
use crate::tensors::{tensor, values};
use crate::{Examples, Generator, Result};

/// They are fitted to so many rows, or as many as hold so many values.
const MOST_ROWS: usize = 10_000;
const MOST_VALUES: usize = 1 << 25;
const ITERATIONS: usize = 15;

/// The subspace through a data set's mean that is nearest to its rows, by orthogonal iteration.
#[derive(Clone, Debug)]
pub struct PrincipalComponents {
    mean: Tensor<2>,
    /// A row for each. Beyond the data's rank they are zeros.
    axes: Tensor<2>,
}

impl PrincipalComponents {
    /// So many of them, from a sample of up to 10,000 rows of `data`.
    pub fn fit(data: &dyn Examples, count: usize, device: &Device) -> Result<Self> {
        let [_, width] = data.dims();
        require_some("the number of components", count.min(width))?;
        let device = &device.clone().without_autodiff();
        let mut generator = Generator::new(0);
        let most = MOST_ROWS.min(MOST_VALUES / width).max(1);
        let rows = fetch(data, &choose_rows(data, most, generator.clone())?, device)?;
        let mean = rows.clone().mean_dim(0);
        let offsets = rows - mean.clone();
        let offsets = offsets.clone() / (offsets.abs().max().unsqueeze() + f32::MIN_POSITIVE);
        let dims = [count.min(width), width];
        let mut axes = tensor(generator.normals(dims, 1.0), dims, device);
        for _ in 0..ITERATIONS {
            let scores = offsets.clone().product(axes.transpose());
            let pulled = values(scores.transpose().product(offsets.clone()));
            axes = tensor(orthonormal(pulled, width), dims, device);
        }
        Ok(Self { mean, axes })
    }

    /// The squared distance between a row and the subspace, as a mean over the rows.
    pub fn squared_error(&self, data: &dyn Examples) -> Result<f64> {
        require_size("columns", self.mean.dims()[1], data.dims()[1])?;
        let all = Weighing::of(data)?;
        let mut sum = 0.0;
        for chunk in all.along(chunks(data, 1, &self.mean.device())?) {
            let (rows, weights) = chunk?;
            let offsets = rows - self.mean.clone();
            let scores = offsets.clone().product(self.axes.clone().transpose());
            let residuals = offsets - scores.product(self.axes.clone());
            sum += weights.sum_of(residuals.square().sum_dim(1).squeeze_dim(1));
        }
        Ok(sum / all.total())
    }
}

/// Gram and Schmidt's method. A row that those before it all but span becomes zeros.
fn orthonormal(rows: Vec<f32>, width: usize) -> Vec<f32> {
    let dot = |own: &[f64], other: &[f64]| zip(own, other).map(|(a, b)| a * b).sum::<f64>();
    let mut done: Vec<f64> = Vec::with_capacity(rows.len());
    for row in rows.chunks_exact(width) {
        let mut row = Vec::from_iter(row.iter().copied().map(f64::from));
        let first = dot(&row, &row).sqrt();
        for axis in done.chunks_exact(width) {
            let along = dot(&row, axis);
            zip(&mut row, axis).for_each(|(value, axis)| *value -= along * axis);
        }
        let norm = dot(&row, &row).sqrt();
        let scale = if norm > 1e-9 * first {
            norm.recip()
        } else {
            0.0
        };
        done.extend(row.iter().map(|value| value * scale));
    }
    done.into_iter().map(|value| value as f32).collect()
}
