//! A data set seen through a model.

use burn::Tensor;
use burn::module::Module;
use burn::tensor::Device;

use super::Rbm;
use crate::examples::fetch;
use crate::{Examples, Result};

/// The hidden probabilities of a data set, computed a batch at a time. See [`Rbm::features`].
pub struct Features<'a> {
    rbm: Rbm,
    data: &'a dyn Examples,
}

impl Rbm {
    /// The features of `data` as a data set of their own, which is never held in memory whole.
    pub fn features<'a>(&self, data: &'a dyn Examples) -> Result<Features<'a>> {
        self.check(data)?;
        Ok(Features {
            rbm: self.valid(),
            data,
        })
    }
}

impl Examples for Features<'_> {
    fn dims(&self) -> [usize; 2] {
        [self.data.dims()[0], self.rbm.dims()[1]]
    }

    fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
        let visible = fetch(self.data, rows, &self.rbm.device())?;
        Ok(self.rbm.hidden_probs(visible)?.to_device(device))
    }
}
