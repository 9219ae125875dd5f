//! What tempering's swap rates tell a user.

use std::fmt;

use crate::console::Console;

/// Below this rate, hardly a state gets past a pair of temperatures.
const TOO_RARE: f64 = 0.05;

/// For each pair of neighbouring temperatures, the share of its swaps that were accepted.
#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct SwapRates(Vec<f64>);

impl SwapRates {
    /// `None` without tempering.
    pub(crate) fn new(rates: &[f64]) -> Option<Self> {
        (!rates.is_empty()).then(|| Self(rates.to_vec()))
    }

    pub(crate) fn lowest(&self) -> f64 {
        self.0.iter().copied().fold(1.0, f64::min)
    }

    pub(crate) fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.0.len() as f64
    }

    pub(crate) fn warn_if_rare(&self, console: Console) {
        if self.lowest() < TOO_RARE {
            console.warn(format_args!(
                "some temperatures hardly swap, so tempering does little; try --temperatures {}",
                2 * (self.0.len() + 1)
            ));
        }
    }
}

impl fmt::Display for SwapRates {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "swaps accepted between {} temperatures: mean {:.0}%, lowest {:.0}%",
            self.0.len() + 1,
            100.0 * self.mean(),
            100.0 * self.lowest()
        )
    }
}
