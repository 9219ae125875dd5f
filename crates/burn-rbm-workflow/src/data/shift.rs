//! Noticing real values that are not on the scale of a model's training data.

use burn_rbm::{Model, Units};

use super::Input;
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
        let mut sums = vec![0.0; matrix.columns()];
        for row in 0..matrix.rows() {
            matrix.for_each_nonzero(row, |column, value| sums[column] += f64::from(value));
        }
        // A column without any known value has a stand-in that says nothing of its scale.
        let mut gaps = vec![0; matrix.columns()];
        if let Some(all) = self.dataset().gaps() {
            (0..all.rows())
                .for_each(|row| all.for_each_nonzero(row, |column, _| gaps[column] += 1));
        }
        for (column, (units, span)) in self.layer().variables().enumerate() {
            let found = sums[column] / matrix.rows() as f64;
            let mean = means[span.start];
            let deviation = deviations[span.start];
            let distance = (found - f64::from(mean)).abs() / f64::from(deviation);
            if units == Units::Gaussian && distance > FAR && gaps[column] < matrix.rows() {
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
