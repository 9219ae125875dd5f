//! What a classifier is trained for.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::require_strength;

/// The likelihood that training raises, for inputs `x` and a class `y`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Objective {
    /// `ln p(x, y)`, by contrastive divergence.
    Generative,
    /// `ln p(y | x)`, by its exact gradient. The model then says nothing about `p(x)`.
    Discriminative,
    /// `ln p(y | x) + α·ln p(x, y)`, with this `α`. The second term regularizes the first.
    Hybrid(f64),
}

impl Objective {
    /// The weight of `ln p(x, y)`.
    pub(crate) fn generative_weight(self) -> f32 {
        match self {
            Self::Generative => 1.0,
            Self::Discriminative => 0.0,
            Self::Hybrid(weight) => weight as f32,
        }
    }

    /// Refuses an `α` that is negative or not finite.
    pub fn check(self) -> Result<()> {
        match self {
            Self::Hybrid(weight) => require_strength("the generative weight", weight),
            Self::Generative | Self::Discriminative => Ok(()),
        }
    }
}
