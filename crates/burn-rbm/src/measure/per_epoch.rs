//! The figures that a run can be watched by.

use serde::{Deserialize, Serialize};

use crate::Rbm;
use crate::likelihood::Tracker;

/// The figure that training reports after each epoch, and stops on. Each is a mean over the rows,
/// by their weights if they have any.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Measure {
    /// The cross-entropy between a row and its reconstruction, in nats. It can go on falling while
    /// the likelihood gets worse.
    CrossEntropy,
    /// The squared distance between a row and its reconstruction.
    SquaredError,
    /// `ln p(v)`, in nats: exact for a small model, and otherwise the lower of a short forward and
    /// a short reverse annealing run. The data must be zeros and ones, or be
    /// [sampled](crate::InputMode::Sampled). For a classifier it is `ln p(x, y)`. Of a row with gaps
    /// it is that of the known values, and is estimated unless its sum is short. Validation data with
    /// gaps in over 1,000 rows is measured on a fixed sample.
    LogLikelihood,
    /// A classifier's `ln p(y | x)`, in nats.
    ClassLogLikelihood,
    /// The share of the rows that a classifier gets wrong.
    ClassError,
    /// A regressor's [R²](crate::RegressionError::r_squared), as a mean over its targets.
    RSquared,
}

impl Measure {
    /// Whether the figure is exact for this model on whole rows, and not an estimate.
    pub fn is_exact_for(self, rbm: &Rbm) -> bool {
        self != Self::LogLikelihood || Tracker::is_exact(rbm)
    }

    pub(crate) fn is_better(self, figure: f64, than: f64) -> bool {
        match self {
            Self::CrossEntropy | Self::SquaredError | Self::ClassError => figure < than,
            Self::LogLikelihood | Self::ClassLogLikelihood | Self::RSquared => figure > than,
        }
    }
}
