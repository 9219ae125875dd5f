//! The choices that Gaussian units add to a step.

use serde::{Deserialize, Serialize};

/// Whether training changes the Gaussian units' variance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum VarianceMode {
    /// It stays as the model has it.
    Fixed,
    /// Each unit learns its own.
    Learned,
}

/// What the chains of the negative phase take for a Gaussian unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum GaussianStep {
    /// A draw, as the likelihood's gradient has it.
    Sample,
    /// Its mean. That gives cleaner filters, and a worse model of the density.
    Mean,
}
