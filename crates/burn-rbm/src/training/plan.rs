//! The settings that every kind of training has.

use burn::tensor::Device;

use super::{EarlyStopping, OnDivergence, Schedule};
use crate::batch::epoch_rows;
use crate::error::{require, require_some};
use crate::gpu::require_buffer;
use crate::machine::require_max_norm;
use crate::{Error, Examples, Measure, Result};

#[derive(Clone, Copy)]
pub(crate) struct Plan {
    pub(crate) epochs: usize,
    /// If there is such a limit, the epochs double until the run has converged.
    pub(crate) most_epochs: Option<usize>,
    pub(crate) batch_size: usize,
    pub(crate) learning_rate: f64,
    pub(crate) on_divergence: OnDivergence,
    pub(crate) schedule: Schedule,
    pub(crate) momentum: f64,
    pub(crate) max_norm: Option<f64>,
    pub(crate) early_stopping: Option<EarlyStopping>,
    pub(crate) measure: Measure,
}

impl Plan {
    /// Those of a whole run over so many `rows`.
    pub(crate) fn steps(self, rows: usize) -> u64 {
        (rows.div_ceil(self.batch_size) as u64).saturating_mul(self.epochs as u64)
    }

    pub(crate) fn check(self) -> Result<()> {
        require_some("the number of epochs", self.epochs)?;
        require_some("the batch size", self.batch_size)?;
        let rate = self.learning_rate;
        let valid = rate > 0.0 && (rate as f32).is_finite();
        require(valid, "the learning rate", "finite and above 0", rate)?;
        let valid = (0.0..1.0).contains(&self.momentum);
        require(valid, "the momentum", "from 0 to below 1", self.momentum)?;
        self.early_stopping.map_or(Ok(()), EarlyStopping::check)?;
        self.max_norm.map_or(Ok(()), require_max_norm)
    }

    /// Refuses a batch that is too large for the device, in a model with layers of this `width`.
    pub(crate) fn check_batch(
        self,
        data: &dyn Examples,
        width: usize,
        device: &Device,
    ) -> Result<()> {
        let [_, columns] = data.dims();
        let rows = epoch_rows(data);
        require_buffer(
            "a batch",
            &[self.batch_size.min(rows), width.max(columns)],
            device,
        )
    }

    pub(crate) fn require_validation(self, validation: Option<&dyn Examples>) -> Result<()> {
        match (self.early_stopping, validation) {
            (Some(_), None) => Err(Error::NoValidation),
            _ => Ok(()),
        }
    }
}
