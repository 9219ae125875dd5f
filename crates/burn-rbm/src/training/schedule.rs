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
    /// It rises from a tenth of the given rate over the first tenth of the run, and then falls to zero
    /// along a straight line. The data's strongest directions, which would overshoot at the full rate,
    /// are then learned before that is reached.
    Peaked,
}

impl Schedule {
    /// The share of the given rate that applies when the share `done` of the steps is over.
    pub(super) fn factor(self, done: f64) -> f64 {
        match self {
            Self::Constant => 1.0,
            Self::Linear => 1.0 - done,
            Self::Cosine => 0.5 * (1.0 + (std::f64::consts::PI * done).cos()),
            Self::Peaked => (0.1 + 9.0 * done).min((1.0 - done) / 0.9),
        }
    }
}
