//! What is done to data before a model sees it.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::require;

/// One step from a user's values to a model's inputs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Preprocessing {
    /// Divides image bytes by 255. The program `rbm` leaves it out for a data set of fractions
    /// between 0 and 1.
    ImageBytes,
    /// Divides by a number.
    Divide {
        /// The divisor. 1 records that values above 1 were thresholded without scaling.
        by: f32,
    },
    /// Makes values above a level 1, and the rest 0.
    Threshold {
        /// The level.
        at: f32,
    },
    /// Records that training drew zeros and ones from the values ([`InputMode::Sampled`]). Other
    /// uses take the values themselves, which are the means of such draws.
    ///
    /// [`InputMode::Sampled`]: crate::InputMode::Sampled
    Sample,
}

impl Preprocessing {
    /// Applies the step in place. NaN stays NaN.
    pub fn apply(self, values: &mut [f32]) {
        match self {
            Self::ImageBytes => Self::Divide { by: 255.0 }.apply(values),
            Self::Divide { by } => values.iter_mut().for_each(|value| *value /= by),
            Self::Threshold { at } => values.iter_mut().for_each(|value| {
                *value = if value.is_nan() {
                    *value
                } else {
                    f32::from(*value > at)
                };
            }),
            Self::Sample => {}
        }
    }

    /// What it divides by, which is 1 for a step of another kind.
    pub fn divisor(self) -> f32 {
        match self {
            Self::ImageBytes => 255.0,
            Self::Divide { by } => by,
            Self::Threshold { .. } | Self::Sample => 1.0,
        }
    }

    /// Refuses a step whose number makes no sense.
    pub fn check(self) -> Result<()> {
        match self {
            Self::Divide { by } => require(
                by > 0.0 && by.is_finite(),
                "the divisor",
                "finite and above 0",
                by,
            ),
            Self::Threshold { at } => require(at.is_finite(), "the threshold", "finite", at),
            Self::ImageBytes | Self::Sample => Ok(()),
        }
    }
}
