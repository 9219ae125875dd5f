//! The settings that every kind of training has.

use super::{EarlyStopping, OnDivergence, Schedule, max_norm};
use crate::error::{require, require_some};
use crate::gpu::require_buffer;
use crate::{Error, Examples, Measure, Model, Result};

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
    pub(crate) fn check(self) -> Result<()> {
        let (rate, momentum) = (self.learning_rate, self.momentum);
        require_some("the number of epochs", self.epochs)?;
        require_some("the batch size", self.batch_size)?;
        let valid = rate > 0.0 && (rate as f32).is_finite();
        require(valid, "the learning rate", "finite and above 0", rate)?;
        let valid = (0.0..1.0).contains(&momentum);
        require(valid, "the momentum", "from 0 to below 1", momentum)?;
        self.early_stopping.map_or(Ok(()), EarlyStopping::check)?;
        self.max_norm.map(max_norm::check).transpose().map(drop)
    }

    pub(crate) fn check_data(
        self,
        model: &Model,
        data: &dyn Examples,
        validation: Option<&dyn Examples>,
    ) -> Result<()> {
        let rows = self.batch_size.min(data.dims()[0]);
        let width = model.widest_row().max(data.dims()[1]);
        require_buffer("a batch", &[rows, width], &model.device())?;
        model.check(data)?;
        match validation {
            Some(validation) => model.check(validation),
            None if self.early_stopping.is_some() => Err(Error::NoValidation),
            None => Ok(()),
        }
    }
}
