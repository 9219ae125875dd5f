//! The settings that are one of a few words, and have no type in the library.

use burn_rbm::{Preprocessing, Units};
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::error::SettingError;

pub(super) const DEFAULT_THRESHOLD: f64 = 0.5;

/// The units of the columns that no setting names.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Visible {
    /// As each column's values suggest.
    Auto,
    /// Binary units.
    Bernoulli,
    /// Real numbers, which are standardized.
    Gaussian,
    /// A one-hot group for each column.
    Categorical,
    /// Grades on an even scale, such as ratings.
    Ordinal,
    /// Whole numbers from 0 up.
    Count,
}

/// The type of the hidden units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum HiddenUnits {
    /// Off or on. The features are probabilities.
    Bernoulli,
    /// Real numbers. The features are linear, as factors are.
    Gaussian,
    /// Real numbers from 0 up.
    Relu,
    /// Real numbers, with a slope of its own on either side of 0.
    Drelu,
}

impl From<HiddenUnits> for Units {
    fn from(units: HiddenUnits) -> Self {
        match units {
            HiddenUnits::Bernoulli => Self::Bernoulli,
            HiddenUnits::Gaussian => Self::Gaussian,
            HiddenUnits::Relu => Self::Relu,
            HiddenUnits::Drelu => Self::Drelu,
        }
    }
}

impl HiddenUnits {
    /// `None` for a type that only Rust can choose.
    pub(super) fn of(units: Units) -> Option<Self> {
        let all = [Self::Bernoulli, Self::Gaussian, Self::Relu, Self::Drelu];
        all.into_iter().find(|&own| Units::from(own) == units)
    }
}

/// How the values of binary units become zeros and ones.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Binarize {
    /// They stay as they are.
    None,
    /// Those above the threshold become 1.
    Threshold,
    /// They are probabilities, and are drawn from.
    Sample,
}

/// The measure on validation data that stops a run when it stalls.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum StopOn {
    /// The run takes all its epochs.
    None,
    /// The log-likelihood: of the rows, or of a classifier's labels. A generative classifier's is of both.
    Likelihood,
    /// A classifier's error.
    Error,
    /// The cross-entropy of the reconstruction.
    Reconstruction,
    /// Its squared error.
    SquaredError,
}

/// What an RBM with label units is trained for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Classifier {
    /// It has no label units.
    None,
    /// `ln p(x, y)`.
    Generative,
    /// `ln p(y | x)`.
    Discriminative,
    /// Both.
    Hybrid,
}

impl Classifier {
    /// A config file may also say `true`, as the bare flag does, or `false`.
    pub(super) fn word_or_bool<'de, D: Deserializer<'de>>(
        source: D,
    ) -> Result<Option<Self>, D::Error> {
        let found = match toml::Value::deserialize(source)? {
            toml::Value::Boolean(true) => Ok(Self::Hybrid),
            toml::Value::Boolean(false) => Ok(Self::None),
            word => word.try_into(),
        };
        found
            .map(Some)
            .map_err(|_| de::Error::custom("expected none, generative, discriminative or hybrid"))
    }
}

impl Binarize {
    /// What `binarize` and `threshold` ask for together.
    pub(crate) fn implied(
        binarize: Option<Self>,
        threshold: Option<f64>,
    ) -> Result<Option<Self>, SettingError> {
        match (binarize, threshold) {
            (None | Some(Self::Threshold), Some(_)) => Ok(Some(Self::Threshold)),
            (Some(_), Some(_)) => Err(SettingError::IdleThreshold),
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
