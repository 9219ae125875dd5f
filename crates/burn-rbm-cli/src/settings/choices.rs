//! The words that flags take, and what they mean in the library.

use burn_rbm::{Measure, Sampler, Schedule, Units};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Visible {
    #[default]
    Bernoulli,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Binarize {
    #[default]
    None,
    Threshold,
    Sample,
}

#[derive(Clone, Copy, Debug, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum SamplerName {
    Cd,
    Pcd,
}

#[derive(Clone, Copy, Debug, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ScheduleName {
    Constant,
    Linear,
    Cosine,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum StopOn {
    None,
    Reconstruction,
    SquaredError,
}

impl From<Visible> for Units {
    fn from(name: Visible) -> Self {
        match name {
            Visible::Bernoulli => Self::Bernoulli,
        }
    }
}

impl From<SamplerName> for Sampler {
    fn from(name: SamplerName) -> Self {
        match name {
            SamplerName::Cd => Self::Cd,
            SamplerName::Pcd => Self::Pcd,
        }
    }
}

impl From<ScheduleName> for Schedule {
    fn from(name: ScheduleName) -> Self {
        match name {
            ScheduleName::Constant => Self::Constant,
            ScheduleName::Linear => Self::Linear,
            ScheduleName::Cosine => Self::Cosine,
        }
    }
}

impl StopOn {
    /// The measure that the run reports.
    pub(crate) fn measure(self) -> Measure {
        match self {
            Self::None | Self::Reconstruction => Measure::CrossEntropy,
            Self::SquaredError => Measure::SquaredError,
        }
    }
}
