//! A data set seen through a model.

use std::num::NonZeroUsize;

use burn::Tensor;
use burn::tensor::Device;

use super::Rbm;
use crate::batch::{Rows, fetch_rows, recut};
use crate::primitives::with_primitives;
use crate::{Batches, Examples, Result, RowWeights};

/// So many rows pay for a pass over the weights.
const STREAM_ROWS: usize = 128;

/// From a batch of inputs to its outputs.
pub(crate) type Compute = Box<dyn Fn(Rows) -> Tensor<2>>;

/// The hidden probabilities of a data set, computed a batch at a time. See [`Rbm::features`].
pub struct Features<'a> {
    compute: Compute,
    width: usize,
    device: Device,
    data: &'a dyn Examples,
}

impl Rbm {
    /// The features of `data` as a data set of their own, which is never held in memory whole.
    pub fn features<'a>(&self, data: &'a dyn Examples) -> Result<Features<'a>> {
        self.check(data)?;
        let device = self.device().without_autodiff();
        let compute: Compute = with_primitives!(&device, |ops| {
            let machine = self.machine(ops);
            Box::new(move |rows| machine.unload(&machine.hidden_means(&machine.load_batch(rows))))
        });
        Ok(Features::new(data, compute, self.dims()[1], device))
    }
}

impl<'a> Features<'a> {
    /// `compute` works on `device`, and gives rows of this `width`.
    pub(crate) fn new(
        data: &'a dyn Examples,
        compute: Compute,
        width: usize,
        device: Device,
    ) -> Self {
        Self {
            compute,
            width,
            device: device.without_autodiff(),
            data,
        }
    }
}

impl Examples for Features<'_> {
    fn dims(&self) -> [usize; 2] {
        [self.data.dims()[0], self.width]
    }

    fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
        let visible = fetch_rows(self.data, rows, &self.device)?;
        Ok((self.compute)(visible).to_device(device))
    }

    fn stream(&self) -> Option<Batches<'_>> {
        let batches = recut(self.data, STREAM_ROWS, &self.device)?;
        Some(Box::new(
            batches.map(|batch| Ok((self.compute)(batch?.into()))),
        ))
    }

    fn is_fixed(&self) -> bool {
        self.data.is_fixed()
    }

    fn weights(&self) -> Option<&RowWeights> {
        self.data.weights()
    }

    fn block_rows(&self) -> Option<NonZeroUsize> {
        self.data.block_rows()
    }
}
