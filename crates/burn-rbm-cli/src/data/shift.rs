//! Noticing real values that are not on the scale of a model's training data.

use anyhow::Result;
use burn_rbm::{Model, Units};

use super::Input;
use crate::console::Console;

/// In deviations of the training data.
const FAR: f64 = 10.0;

impl Input {
    /// Warns of the first Gaussian column whose mean is far from the model's.
    pub(crate) fn warn_of_shift(&self, model: &Model, console: Console) -> Result<()> {
        let Some(standardization) = model.standardization() else {
            return Ok(());
        };
        let means: Vec<f32> = standardization.means().try_into_vec_as()?;
        let deviations: Vec<f32> = standardization.deviations().try_into_vec_as()?;
        let matrix = self.dataset().matrix();
        let mut sums = vec![0.0; matrix.columns()];
        for row in 0..matrix.rows() {
            matrix.for_each_nonzero(row, |column, value| sums[column] += f64::from(value));
        }
        for (column, (units, span)) in self.layer().variables().enumerate() {
            let (found, mean) = (sums[column] / matrix.rows() as f64, means[span.start]);
            let distance = (found - f64::from(mean)).abs() / f64::from(deviations[span.start]);
            if units == Units::Gaussian && distance > FAR {
                console.warn(format_args!(
                    "check the scale of {}: column {} has the mean {:?}, and in training it had {mean:?}, with a deviation of {:?}",
                    self.name(),
                    self.column_name(column),
                    found as f32,
                    deviations[span.start]
                ));
                break;
            }
        }
        Ok(())
    }
}
