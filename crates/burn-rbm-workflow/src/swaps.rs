//! What tempering's swap rates tell a user.

use crate::observer::{Observer, Warning};

/// Below this rate, hardly a state gets past a pair of temperatures.
const TOO_RARE: f64 = 0.05;

/// For each pair of neighbouring temperatures, the share of its swaps that were accepted.
#[derive(Clone, Debug, serde::Serialize, derive_more::Display)]
#[display(
    "swaps accepted between {} temperatures: mean {:.0}%, lowest {:.0}%",
    _0.len() + 1,
    100.0 * self.mean(),
    100.0 * self.lowest()
)]
pub struct SwapRates(Vec<f64>);

impl SwapRates {
    /// `None` without tempering.
    pub fn new(rates: &[f64]) -> Option<Self> {
        (!rates.is_empty()).then(|| Self(rates.to_vec()))
    }

    /// That of the pair which swaps least.
    pub fn lowest(&self) -> f64 {
        self.0.iter().copied().fold(1.0, f64::min)
    }

    /// The mean over the pairs.
    pub fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.0.len() as f64
    }

    pub(crate) fn warn_if_rare(&self, observer: &dyn Observer) {
        if self.lowest() < TOO_RARE {
            let temperatures = self.0.len() + 1;
            observer.warn(Warning::RareSwaps { temperatures });
        }
    }
}
