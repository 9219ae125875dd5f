//! Learning rates that follow the length of the run.

use serde::{Deserialize, Serialize};

/// How the learning rate changes over a run. For any other shape, give one of burn's schedulers
/// to [`Trainer::with_scheduler`](super::Trainer::with_scheduler).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Schedule {
    /// It stays as it is.
    Constant,
    /// It falls to zero along a straight line.
    Linear,
    /// It falls to zero along half a cosine.
    Cosine,
}

impl Schedule {
    /// The share of the first rate that is left when the share `done` of the steps is over.
    pub(super) fn factor(self, done: f64) -> f64 {
        match self {
            Self::Constant => 1.0,
            Self::Linear => 1.0 - done,
            Self::Cosine => 0.5 * (1.0 + (std::f64::consts::PI * done).cos()),
        }
    }
}
