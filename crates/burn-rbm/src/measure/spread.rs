//! How much rows vary, beside what they have in common.

use burn::Tensor;
use burn::tensor::Device;

use crate::examples::{sample, tensor, total, values};
use crate::{Error, Examples, Generator, Model, Result};

/// Units whose deviation over the rows is below this, in the mean square, tell them apart too faintly
/// for a layer above to learn from.
const FAINT: f64 = 0.05;

const POWER_STEPS: usize = 12;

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
    /// The variance along the first principal component. It is how sharply the likelihood curves
    /// at the start of training, so a learning rate should not be far above its inverse.
    pub principal_variance: f64,
}

impl Spread {
    /// Measures `data` on `device`.
    pub fn of(data: &dyn Examples, device: &Device) -> Result<Self> {
        if data.has_gaps() {
            return Err(Error::Gaps);
        }
        let rows = sample(data, 1, 0, &device.clone().without_autodiff())?;
        let means = rows.clone().mean_dim(0);
        let offsets = rows - means.clone();
        Ok(Self {
            principal_variance: principal_variance(&offsets),
            variance: total(offsets.square().mean_dim(0)),
            squared_mean: total(means.square()),
        })
    }
}

/// By power iteration.
fn principal_variance(offsets: &Tensor<2>) -> f64 {
    let [rows, columns] = offsets.dims();
    let start = Generator::new(0).normals([columns, 1], 1.0);
    let (mut axis, mut variance) = (tensor(start, [columns, 1], &offsets.device()), 0.0);
    for _ in 0..POWER_STEPS {
        axis = offsets
            .clone()
            .transpose()
            .matmul(offsets.clone().matmul(axis))
            / rows as f64;
        variance = total(axis.clone().square()).sqrt();
        axis = axis / variance.max(1e-20);
    }
    variance
}

impl Model {
    /// The [`Spread`] of the inputs as the model sees them: standardized, where they are Gaussian.
    pub fn input_spread(&self, data: &dyn Examples) -> Result<Spread> {
        self.check(data)?;
        let device = self.device().without_autodiff();
        let mut rows = sample(data, 1, 0, &device)?;
        if let Some(scaling) = self.standardization() {
            // A classifier's label comes after its inputs.
            let width = data.dims()[1];
            let [means, deviations] = [scaling.means(), scaling.deviations()]
                .map(|row| tensor(values(row.narrow(0, 0, width)), [1, width], &device));
            rows = (rows - means) / deviations;
        }
        Spread::of(&rows, &device)
    }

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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Plain, assert_close, default_device};

    #[test]
    fn two_copies_of_a_column_are_one_component() {
        let rows = Plain::from_fn([4, 3], |row, column| (row >> (column / 2) & 1) as f64);
        let spread = Spread::of(&rows.tensor(&default_device()), &default_device()).unwrap();
        let found = [
            spread.squared_mean,
            spread.variance,
            spread.principal_variance,
        ];
        assert_close(&found, &[0.75, 0.75, 0.5], 1e-4);
    }
}
