//! Data with missing values.

use std::num::NonZeroUsize;

use burn::Tensor;
use burn::tensor::Device;

use super::{Batches, Examples, PartialRows, RowWeights, fetch};
use crate::tensors::tensor;
use crate::{Result, Team};

/// A data set in which NaN is a [missing value](Examples::has_gaps), and no longer an error.
#[derive(Clone, Copy)]
pub struct WithGaps<'a>(&'a dyn Examples);

impl<'a> WithGaps<'a> {
    /// The same rows.
    pub fn new(data: &'a dyn Examples) -> Self {
        Self(data)
    }
}

impl Examples for WithGaps<'_> {
    fn dims(&self) -> [usize; 2] {
        self.0.dims()
    }

    fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
        self.0.batch(rows, device)
    }

    fn is_fixed(&self) -> bool {
        self.0.is_fixed()
    }

    fn block_rows(&self) -> Option<NonZeroUsize> {
        self.0.block_rows()
    }

    fn team(&self) -> Team {
        self.0.team()
    }

    fn weights(&self) -> Option<&RowWeights> {
        self.0.weights()
    }

    fn has_gaps(&self) -> bool {
        true
    }

    fn stream(&self) -> Option<Batches<'_>> {
        self.0.stream()
    }
}

/// A data set with each unit's mean in its gaps.
pub(crate) struct MeanFilled<'a> {
    pub(crate) data: &'a dyn Examples,
    pub(crate) means: &'a [f32],
}

impl MeanFilled<'_> {
    fn filled(&self, batch: Tensor<2>) -> Tensor<2> {
        let device = batch.device();
        let rows = PartialRows::new(batch);
        tensor(rows.filled(self.means), rows.dims(), &device)
    }
}

impl Examples for MeanFilled<'_> {
    fn dims(&self) -> [usize; 2] {
        self.data.dims()
    }

    fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
        Ok(self.filled(fetch(self.data, rows, device)?))
    }

    fn is_fixed(&self) -> bool {
        self.data.is_fixed()
    }

    fn block_rows(&self) -> Option<NonZeroUsize> {
        self.data.block_rows()
    }

    fn team(&self) -> Team {
        self.data.team()
    }

    fn weights(&self) -> Option<&RowWeights> {
        self.data.weights()
    }

    fn stream(&self) -> Option<Batches<'_>> {
        let batches = self.data.stream()?;
        Some(Box::new(batches.map(|batch| Ok(self.filled(batch?)))))
    }
}
