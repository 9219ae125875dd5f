//! Telling that a run has blown up, and what then happens.

use burn::Tensor;
use serde::{Deserialize, Serialize};

use crate::Backend;
use crate::tensors::with_values;

/// A logistic unit saturates at inputs of 20. No model that still learns has a parameter this big.
const LARGEST_SANE: f32 = 1e4;

/// Each new start divides the rate by this, so many times at most.
const RATE_DIVISOR: f64 = 3.0;
const MOST_STARTS: i32 = 6;

/// What a run does when it diverges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum OnDivergence {
    /// It ends in [`Error::Diverged`](crate::Error::Diverged).
    Fail,
    /// It starts again at a third of the learning rate, up to six times. The result is that of a
    /// run which was given the [last rate](crate::Trained::learning_rate).
    Retry,
}

/// The rate to try after `rate`, in a run that began at `first`.
pub(super) fn lowered(rate: f64, first: f64) -> Option<f64> {
    // Two digits read better in a config file.
    let next: f64 = format!("{:.1e}", rate / RATE_DIVISOR).parse().ok()?;
    let starts = (first / next).log(RATE_DIVISOR).round();
    (starts <= f64::from(MOST_STARTS)).then_some(next)
}

/// Whether a parameter is NaN or absurdly large.
pub(crate) fn has_diverged<'a>(mut parameters: impl Iterator<Item = &'a Tensor<2>>) -> bool {
    !parameters.all(|tensor| match Backend::is_cpu(&tensor.device()) {
        true => with_values(tensor.clone(), |values| {
            values.iter().all(|value| value.abs() < LARGEST_SANE)
        }),
        false => (tensor.clone().abs().lower_elem(LARGEST_SANE).all()).into_scalar(),
    })
}
