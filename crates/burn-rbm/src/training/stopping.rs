//! Early stopping.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::require_some;

/// Ends a run when the measure on validation data stops improving, and keeps the best model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EarlyStopping {
    patience: usize,
}

impl EarlyStopping {
    /// Stops after `patience` epochs in a row that do not beat the best. A classification error
    /// that equals the best counts as beating it.
    pub fn new(patience: usize) -> Self {
        Self { patience }
    }

    pub(super) fn check(self) -> Result<()> {
        require_some("the patience", self.patience)
    }

    pub(super) fn gives_up(self, best_epoch: usize, epoch: usize) -> bool {
        epoch - best_epoch >= self.patience
    }
}
