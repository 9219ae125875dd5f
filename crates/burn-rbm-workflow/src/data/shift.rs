//! Noticing real values that are not on the scale of a model's training data.

use burn_rbm::{Model, Units};

use super::Input;
use super::column_sums::column_sums;
use crate::error::Result;
use crate::observer::{Misfit, Observer, Warning};

/// In deviations of the training data.
const FAR: f64 = 10.0;

impl Input {
    /// Warns of the first Gaussian column whose mean is far from the model's.
    pub(crate) fn warn_of_shift(&self, model: &Model, observer: &dyn Observer) -> Result<()> {
        let Some(standardization) = model.standardization() else {
            return Ok(());
        };
        let means: Vec<f32> = standardization.means().try_into_vec_as()?;
        let deviations: Vec<f32> = standardization.deviations().try_into_vec_as()?;
        let matrix = self.dataset().matrix();
        let rows = matrix.rows() as f64;
        let sums = column_sums(matrix);
        // A column without any known value has a stand-in that says nothing of its scale.
        let gaps = self.dataset().gaps().map(column_sums);
        let is_known = |column: usize| gaps.as_ref().is_none_or(|gaps| gaps[column] < rows);
        for (column, (units, span)) in self.layer().variables().enumerate() {
            let found = sums[column] / rows;
            let mean = means[span.start];
            let deviation = deviations[span.start];
            let distance = (found - f64::from(mean)).abs() / f64::from(deviation);
            if units == Units::Gaussian && distance > FAR && is_known(column) {
                let misfit = Misfit::Shifted {
                    column: self.column_name(column),
                    found: found as f32,
                    mean,
                    deviation,
                };
                let data = self.name().to_owned();
                observer.warn(Warning::Scale { data, misfit });
                break;
            }
        }
        Ok(())
    }
}
