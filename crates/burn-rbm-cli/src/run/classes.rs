//! The classes of a classifier's run.

use std::fmt;

use anyhow::Result;
use burn_rbm::{Labelled, Model};
use serde::Serialize;

use super::by_split;
use crate::console::Console;
use crate::data::Input;

/// Each row's class.
pub(crate) struct Classes {
    pub(crate) train: Vec<usize>,
    pub(crate) valid: Option<Vec<usize>>,
    test: Option<Vec<usize>>,
}

/// Shares of the rows, from 0 to 1.
#[derive(Serialize)]
pub(crate) struct ClassErrors {
    train_error: f64,
    pub(crate) validation_error: Option<f64>,
    pub(crate) test_error: Option<f64>,
}

impl Classes {
    pub(crate) fn new(
        names: &[String],
        train: &Input,
        valid: Option<&Input>,
        test: Option<&Input>,
        console: Console,
    ) -> Result<Self> {
        Ok(Self {
            train: train.known_classes(names)?,
            valid: valid.map(|valid| valid.known_classes(names)).transpose()?,
            test: test.map(|test| test.classes(names, console)).transpose()?,
        })
    }

    pub(crate) fn errors(
        &self,
        model: &Model,
        train: &Input,
        valid: Option<&Input>,
        test: Option<&Input>,
    ) -> Result<ClassErrors> {
        let error = |(input, classes): (&Input, &Vec<usize>)| {
            Labelled::new(input, classes)?.error(&model.predict(input)?)
        };
        Ok(ClassErrors {
            train_error: error((train, &self.train))?,
            validation_error: valid.zip(self.valid.as_ref()).map(error).transpose()?,
            test_error: test.zip(self.test.as_ref()).map(error).transpose()?,
        })
    }
}

impl fmt::Display for ClassErrors {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let errors = [
            Some(self.train_error),
            self.validation_error,
            self.test_error,
        ];
        let errors = by_split(errors, |error| format!("{:.2}%", 100.0 * error));
        write!(formatter, "classification error: {errors}")
    }
}
