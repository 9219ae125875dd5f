//! The words that flags take, and what they mean in the library.

use anyhow::Result;
use burn_rbm::{Activation, Preprocessing, Sampler, Schedule};
use clap::ValueEnum;
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::failure::wrong_call;

pub(super) const DEFAULT_THRESHOLD: f64 = 0.5;

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Visible {
    #[default]
    Auto,
    Bernoulli,
    Gaussian,
    Categorical,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum VarianceName {
    Fixed,
    Learned,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum StepName {
    Sample,
    Mean,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ReachName {
    Bias,
    WeightsAndBias,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Binarize {
    #[default]
    None,
    Threshold,
    Sample,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum SamplerName {
    Cd,
    Pcd,
    Tempering,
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
    Likelihood,
    Error,
    Reconstruction,
    SquaredError,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Classifier {
    #[default]
    None,
    Generative,
    Discriminative,
    Hybrid,
}

#[derive(Clone, Copy, Debug, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ActivationName {
    Sigmoid,
    Relu,
    Identity,
}

/// A config file may also say `true`, as the bare flag does, or `false`.
impl<'de> Deserialize<'de> for Classifier {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let found = match toml::Value::deserialize(source)? {
            toml::Value::Boolean(true) => Some(Self::Hybrid),
            toml::Value::Boolean(false) => Some(Self::None),
            toml::Value::String(name) => Self::from_str(&name, false).ok(),
            _ => None,
        };
        found
            .ok_or_else(|| de::Error::custom("expected none, generative, discriminative or hybrid"))
    }
}

impl Binarize {
    /// What `--binarize` and `--threshold` ask for together.
    pub(crate) fn implied(binarize: Option<Self>, threshold: Option<f64>) -> Result<Option<Self>> {
        match (binarize, threshold) {
            (None | Some(Self::Threshold), Some(_)) => Ok(Some(Self::Threshold)),
            (Some(_), Some(_)) => Err(wrong_call!(
                "--threshold goes only with --binarize threshold"
            )),
            (_, None) => Ok(binarize),
        }
    }

    pub(crate) fn step(self, threshold: Option<f64>) -> Option<Preprocessing> {
        let at = threshold.unwrap_or(DEFAULT_THRESHOLD) as f32;
        match self {
            Self::None => None,
            Self::Threshold => Some(Preprocessing::Threshold { at }),
            Self::Sample => Some(Preprocessing::Sample),
        }
    }
}

impl From<SamplerName> for Sampler {
    fn from(name: SamplerName) -> Self {
        match name {
            SamplerName::Cd => Self::Cd,
            SamplerName::Pcd => Self::Pcd,
            SamplerName::Tempering => Self::Tempering,
        }
    }
}

impl From<ActivationName> for Activation {
    fn from(name: ActivationName) -> Self {
        match name {
            ActivationName::Sigmoid => Self::Sigmoid,
            ActivationName::Relu => Self::Relu,
            ActivationName::Identity => Self::Identity,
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
