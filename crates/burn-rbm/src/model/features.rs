//! A data set seen through a model.

use std::num::NonZeroUsize;

use burn::Tensor;
use burn::tensor::Device;

use super::outputs::Compute;
use super::{Model, Output, Rbm, Standardization};
use crate::examples::{fetch, recut};
use crate::{Batches, Examples, Result};

/// So many rows pay for a pass over the weights.
const STREAM_ROWS: usize = 128;

/// The hidden probabilities of a data set, computed a batch at a time. See [`Rbm::features`].
pub struct Features<'a> {
    compute: Compute,
    hidden: usize,
    device: Device,
    data: &'a dyn Examples,
}

impl Rbm {
    /// The features of `data` as a data set of their own, which is never held in memory whole.
    pub fn features<'a>(&self, data: &'a dyn Examples) -> Result<Features<'a>> {
        Model::from(self.clone()).features(data)
    }
}

impl Model {
    /// See [`Rbm::features`].
    pub fn features<'a>(&self, data: &'a dyn Examples) -> Result<Features<'a>> {
        self.check(data)?;
        Ok(Features {
            compute: self.compute(Output::Features)?,
            hidden: self.dims()[1],
            device: self.device().without_autodiff(),
            data,
        })
    }

    /// `data` as the lowest layer takes it, with each Gaussian column standardized.
    pub fn standardized<'a>(&self, data: &'a dyn Examples) -> Features<'a> {
        let scale = self.standardization().map(Standardization::plain_rows);
        Features {
            compute: Box::new(move |rows| {
                Ok(match scale.clone() {
                    Some([means, deviations]) => (rows - means) / deviations,
                    None => rows,
                })
            }),
            hidden: data.dims()[1],
            device: self.device().without_autodiff(),
            data,
        }
    }
}

impl Examples for Features<'_> {
    fn dims(&self) -> [usize; 2] {
        [self.data.dims()[0], self.hidden]
    }

    fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
        let visible = fetch(self.data, rows, &self.device)?;
        Ok((self.compute)(visible)?.to_device(device))
    }

    fn stream(&self) -> Option<Batches<'_>> {
        let batches = recut(self.data, STREAM_ROWS, &self.device)?;
        Some(Box::new(batches.map(|batch| (self.compute)(batch?))))
    }

    fn is_fixed(&self) -> bool {
        self.data.is_fixed()
    }

    fn block_rows(&self) -> Option<NonZeroUsize> {
        self.data.block_rows()
    }
}
