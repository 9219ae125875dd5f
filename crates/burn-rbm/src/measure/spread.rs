//! How much rows vary, beside what they have in common.

use burn::tensor::Device;

use crate::examples::{sample, total};
use crate::{Error, Examples, Model, Result};

/// Units whose deviation over the rows is below this, in the mean square, tell them apart too faintly
/// for a layer above to learn from.
const FAINT: f64 = 0.05;

/// Sums over a data set's columns, on a sample of up to 1,000 rows.
///
/// Where the means outweigh the variance, they swamp a gradient that is not
/// [centered](crate::TrainerConfig::with_centered).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spread {
    /// Of the squared means.
    pub squared_mean: f64,
    /// Of the variances.
    pub variance: f64,
}

impl Spread {
    /// Measures `data` on `device`.
    pub fn of(data: &dyn Examples, device: &Device) -> Result<Self> {
        if data.has_gaps() {
            return Err(Error::GAPS);
        }
        let rows = sample(data, 1, 0, &device.clone().without_autodiff())?;
        let means = rows.clone().mean_dim(0);
        Ok(Self {
            variance: total((rows - means.clone()).square().mean_dim(0)),
            squared_mean: total(means.square()),
        })
    }
}

impl Model {
    /// The [`Spread`] of each hidden layer's outputs, from the lowest up.
    pub fn spreads(&self, data: &dyn Examples) -> Result<Vec<Spread>> {
        let (widths, device) = (self.widths(), self.device().without_autodiff());
        let rows = sample(data, widths.iter().copied().fold(1, usize::max), 0, &device)?;
        let spread = |depth| Spread::of(&self.truncated(depth)?.features(&rows)?, &device);
        (1..=widths.len()).map(spread).collect()
    }

    /// The number of hidden layers below the first whose outputs hardly vary over `data`: their
    /// root mean variance is below 0.05. Such a layer has learned nothing.
    pub fn live_depth(&self, data: &dyn Examples) -> Result<usize> {
        let layers = self.spreads(data)?.into_iter().zip(self.widths());
        Ok(layers
            .take_while(|(spread, width)| spread.variance >= FAINT * FAINT * *width as f64)
            .count())
    }
}
