//! Probabilities made into states, once and for all.

use std::iter::zip;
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
use crate::{Examples, Generator, Result, RowWeights, Team};

/// A data set whose values are taken as probabilities, and replaced by one draw from them.
/// Those of units that are neither binary nor categorical stay as they are, and so do gaps.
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
        let stand_ins = self.layer.first_state();
        for (given, &row) in batch.chunks_exact_mut(width.max(1)).zip(rows) {
            let known = |(&value, &stand_in): (&f32, &f32)| match value.is_nan() {
                true => stand_in,
                false => value,
            };
            let means = Vec::from_iter(zip(&*given, &stand_ins).map(known));
            // A row that holds no probabilities stays as it is, for the model to refuse.
            if self.layer.takes(&means) {
                let noise = self.noise.child(row as u64);
                let groups = self.layer.groups();
                let states =
                    host_cpu().grouped_draw(&Matrix::from_rows(&means, [1, width]), groups, noise);
                let units = zip(states.to_rows(), self.layer.have_probabilities());
                for (value, (state, is_drawn)) in zip(given, units) {
                    if is_drawn && !value.is_nan() {
                        *value = state;
                    }
                }
            }
        }
        Ok(tensor(batch, [rows.len(), width], device))
    }

    fn is_fixed(&self) -> bool {
        self.data.is_fixed()
    }

    fn has_gaps(&self) -> bool {
        self.data.has_gaps()
    }

    fn weights(&self) -> Option<&RowWeights> {
        self.data.weights()
    }

    fn block_rows(&self) -> Option<NonZeroUsize> {
        self.data.block_rows()
    }

    fn team(&self) -> Team {
        self.data.team()
    }
}
