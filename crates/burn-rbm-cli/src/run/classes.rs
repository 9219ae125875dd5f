//! The classes of a classifier's run.

use anyhow::Result;
use burn_rbm::{ClassRbm, Labelled};
use serde::Serialize;

use super::Setup;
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
    pub(super) train_error: f64,
    pub(super) validation_error: Option<f64>,
    pub(super) test_error: Option<f64>,
}

impl Classes {
    pub(super) fn new(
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

    pub(crate) fn errors(&self, model: &ClassRbm, setup: &Setup) -> Result<ClassErrors> {
        let error =
            |(input, classes): (&Input, &Vec<usize>)| model.error(Labelled::new(input, classes)?);
        Ok(ClassErrors {
            train_error: error((&setup.train, &self.train))?,
            validation_error: setup
                .valid
                .as_ref()
                .zip(self.valid.as_ref())
                .map(error)
                .transpose()?,
            test_error: setup
                .test
                .as_ref()
                .zip(self.test.as_ref())
                .map(error)
                .transpose()?,
        })
    }
}
