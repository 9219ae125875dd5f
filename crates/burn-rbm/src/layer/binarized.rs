//! Probabilities made into states, once and for all.

use std::num::NonZeroUsize;

use burn::Tensor;
use burn::tensor::Device;
use burn_rbm_kernels::{Matrix, Noise};

use super::VisibleLayer;
use crate::batch::{fetch, require_order};
use crate::error::require_size;
use crate::primitives::host_cpu;
use crate::random::Stream;
use crate::tensors::{tensor, values};
use crate::{Examples, Generator, Result};

/// A data set whose values are taken as probabilities, and replaced by one draw from them.
/// Those of units that are neither binary nor categorical stay as they are.
///
/// A row is the same whenever it is asked for, so a likelihood can be measured on it.
pub struct Binarized<'a> {
    data: &'a dyn Examples,
    layer: VisibleLayer,
    noise: Noise,
}

impl<'a> Binarized<'a> {
    /// The draw from `data` that `seed` determines, for a model with this `layer`.
    pub fn new(data: &'a dyn Examples, layer: &VisibleLayer, seed: u64) -> Result<Self> {
        require_size("columns", layer.width(), data.dims()[1])?;
        layer.check_width(layer.width())?;
        require_order(data)?;
        Ok(Self {
            data,
            layer: layer.clone(),
            noise: Generator::stream(seed, Stream::Binarized).noise(),
        })
    }
}

impl Examples for Binarized<'_> {
    fn dims(&self) -> [usize; 2] {
        self.data.dims()
    }

    fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
        let width = self.layer.width();
        let mut batch = values(fetch(self.data, rows, device)?);
        for (means, &row) in batch.chunks_exact_mut(width.max(1)).zip(rows) {
            // A row that holds no probabilities stays as it is, for the model to refuse.
            if self.layer.takes(means) {
                let noise = self.noise.child(row as u64);
                let groups = self.layer.groups();
                let states =
                    host_cpu().grouped_draw(&Matrix::from_rows(means, [1, width]), groups, noise);
                let units = states
                    .to_rows()
                    .into_iter()
                    .zip(self.layer.have_probabilities());
                for (mean, (state, is_drawn)) in means.iter_mut().zip(units) {
                    *mean = if is_drawn { state } else { *mean };
                }
            }
        }
        Ok(tensor(batch, [rows.len(), width], device))
    }

    fn is_fixed(&self) -> bool {
        self.data.is_fixed()
    }

    fn block_rows(&self) -> Option<NonZeroUsize> {
        self.data.block_rows()
    }
}
