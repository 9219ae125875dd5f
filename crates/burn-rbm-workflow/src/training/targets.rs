//! The quantities of a regressor's run.

use burn_rbm::{DeepRegressor, Quantities, RegressionError};
use serde::Serialize;

use super::splits::Splits;
use crate::data::Input;
use crate::error::Result;

/// For each target, a number for each row.
pub(super) struct Targets {
    pub(super) train: Vec<Vec<f64>>,
    pub(super) valid: Option<Vec<Vec<f64>>>,
    test: Option<Vec<Vec<f64>>>,
}

/// How far a model misses one target.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is named for its data")]
pub struct TargetErrors {
    /// Its name.
    pub target: String,
    pub train: RegressionError,
    pub validation: Option<RegressionError>,
    pub test: Option<RegressionError>,
}

impl Targets {
    pub(super) fn of(data: &Splits) -> Result<Self> {
        Ok(Self {
            train: data.train.targets()?,
            valid: data.valid.as_ref().map(Input::targets).transpose()?,
            test: data.test.as_ref().map(Input::targets).transpose()?,
        })
    }

    pub(super) fn errors(
        &self,
        model: &DeepRegressor,
        names: &[String],
        data: &Splits,
    ) -> Result<Vec<TargetErrors>> {
        let errors = |(input, targets): (&Input, &Vec<Vec<f64>>)| {
            model.errors(Quantities::new(input, targets)?)
        };
        let train = errors((&data.train, &self.train))?;
        let valid = data
            .valid
            .as_ref()
            .zip(self.valid.as_ref())
            .map(errors)
            .transpose()?;
        let test = data
            .test
            .as_ref()
            .zip(self.test.as_ref())
            .map(errors)
            .transpose()?;
        let of_one = |(index, name): (usize, &String)| TargetErrors {
            target: name.clone(),
            train: train[index],
            validation: valid.as_ref().map(|errors| errors[index]),
            test: test.as_ref().map(|errors| errors[index]),
        };
        Ok(names.iter().enumerate().map(of_one).collect())
    }
}
