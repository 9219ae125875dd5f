//! What a run of a sweep leaves to be judged by: its `result.json`.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(super) enum Status {
    Ok,
    Diverged,
    /// It ended in an error or was killed, and goes on from its checkpoint when the sweep is run again.
    Failed,
    /// It has no record.
    Pending,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) status: Status,
    /// Why it failed.
    pub(super) message: Option<String>,
    pub(super) epochs: Option<usize>,
    /// The epoch that the saved model is from.
    pub(super) model_epoch: Option<usize>,
    /// Whether it was to stop early, and came to its last epoch first.
    pub(super) capped: Option<bool>,
    pub(super) probe_l2: Option<f64>,
    pub(super) valid: Figures,
    pub(super) test: Figures,
    /// Reading, training and measuring.
    pub(super) seconds: f64,
}

impl Record {
    pub(super) fn bare(status: Status) -> Self {
        Self {
            status,
            message: None,
            epochs: None,
            model_epoch: None,
            capped: None,
            probe_l2: None,
            valid: Figures::default(),
            test: Figures::default(),
            seconds: 0.0,
        }
    }

    pub(super) fn is_sound(&self) -> bool {
        self.status == Status::Ok
    }

    /// Whether there is no point in running it again.
    pub(super) fn is_settled(&self) -> bool {
        matches!(self.status, Status::Ok | Status::Diverged)
    }
}

/// A model's figures on one data set.
pub(super) type Figures = std::collections::BTreeMap<Figure, f64>;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(super) enum Figure {
    /// The probe's or the classifier's, as a share of the rows.
    Error,
    LogLikelihood,
    ReverseLogLikelihood,
    CrossEntropy,
    SquaredError,
    ActiveUnits,
    /// The probe's, where the labels are a quantity.
    Rmse,
}

impl Figure {
    /// Its name for people, and the factor that gives that unit.
    pub(super) fn shown(self) -> (&'static str, f64) {
        match self {
            Self::Error => ("error (%)", 100.0),
            Self::LogLikelihood => ("log-likelihood", 1.0),
            Self::ReverseLogLikelihood => ("reverse log-likelihood", 1.0),
            Self::CrossEntropy => ("cross-entropy", 1.0),
            Self::SquaredError => ("squared error", 1.0),
            Self::ActiveUnits => ("active units", 1.0),
            Self::Rmse => ("RMSE", 1.0),
        }
    }
}

/// The validation figure that picks the winners.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Criterion {
    Error,
    Rmse,
    Likelihood,
    Reconstruction,
    SquaredError,
}

impl Criterion {
    /// A plan that names none gets the first of these that its runs have.
    pub(super) const PREFERRED: [Self; 4] = [
        Self::Error,
        Self::Rmse,
        Self::Likelihood,
        Self::Reconstruction,
    ];

    pub(super) fn figure(self) -> Figure {
        match self {
            Self::Error => Figure::Error,
            Self::Rmse => Figure::Rmse,
            Self::Likelihood => Figure::LogLikelihood,
            Self::Reconstruction => Figure::CrossEntropy,
            Self::SquaredError => Figure::SquaredError,
        }
    }

    /// Lower is better. Annealing forwards flatters a model that mixes badly, so the worse
    /// direction counts.
    pub(super) fn loss(self, record: &Record) -> Option<f64> {
        let figure = *record.valid.get(&self.figure())?;
        let reverse = record.valid.get(&Figure::ReverseLogLikelihood);
        Some(match self {
            Self::Likelihood => -reverse.map_or(figure, |reverse| reverse.min(figure)),
            _ => figure,
        })
    }
}
