//! Figures over seeds.

use std::fmt;

use serde::Serialize;

#[derive(Clone, Copy, Serialize)]
pub(super) struct Mean {
    pub(super) mean: f64,
    /// The sample standard deviation, which one value does not have.
    pub(super) deviation: Option<f64>,
}

impl Mean {
    pub(super) fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        let values = Vec::from_iter(values);
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        let deviation = (count > 1.0).then(|| (squares / (count - 1.0)).sqrt());
        (count > 0.0).then_some(Self { mean, deviation })
    }

    pub(super) fn times(self, factor: f64) -> Self {
        Self {
            mean: self.mean * factor,
            deviation: self.deviation.map(|deviation| deviation * factor),
        }
    }
}

impl fmt::Display for Mean {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:.2}", self.mean)?;
        (self.deviation.iter()).try_for_each(|deviation| write!(out, " ± {deviation:.2}"))
    }
}
