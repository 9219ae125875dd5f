//! The classes of a classifier's run.

use burn_rbm::{Labelled, Model, ModelFile, Trainer};
use serde::Serialize;

use super::splits::Splits;
use crate::data::{Input, class_names};
use crate::error::Result;
use crate::observer::Observer;

/// Each row's class.
pub(super) struct Classes {
    pub(super) train: Vec<usize>,
    valid: Option<Vec<usize>>,
    test: Option<Vec<usize>>,
}

/// The shares of the rows that a classifier gets wrong, from 0 to 1.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is named for its data")]
pub struct ClassErrors {
    pub train_error: f64,
    pub validation_error: Option<f64>,
    pub test_error: Option<f64>,
}

impl Classes {
    /// `None` unless the model in `file` is a classifier.
    pub(super) fn of(
        file: &ModelFile,
        data: &Splits,
        observer: &dyn Observer,
    ) -> Result<Option<Self>> {
        let Some(count) = file.model().classes() else {
            return Ok(None);
        };
        let names = class_names(file, count);
        let known = |input: &Input| input.known_classes(&names);
        let any = |input: &Input| input.classes(&names, observer);
        Ok(Some(Self {
            train: known(&data.train)?,
            valid: data.valid.as_ref().map(known).transpose()?,
            test: data.test.as_ref().map(any).transpose()?,
        }))
    }

    pub(super) fn errors(&self, model: &Model, data: &Splits) -> Result<ClassErrors> {
        let error = |(input, classes): (&Input, &Vec<usize>)| {
            Labelled::new(input, classes)?.error(&model.predict(input)?)
        };
        let valid = data.valid.as_ref().zip(self.valid.as_ref());
        let test = data.test.as_ref().zip(self.test.as_ref());
        Ok(ClassErrors {
            train_error: error((&data.train, &self.train))?,
            validation_error: valid.map(error).transpose()?,
            test_error: test.map(error).transpose()?,
        })
    }
}

/// Gives the `trainer` any validation rows, with their `classes` if it trains a classifier.
pub(super) fn validating<'a, M>(
    trainer: Trainer<'a, M>,
    data: &'a Splits,
    classes: Option<&'a Classes>,
) -> Result<Trainer<'a, M>> {
    let Some(valid) = &data.valid else {
        return Ok(trainer);
    };
    Ok(match classes.and_then(|classes| classes.valid.as_ref()) {
        Some(classes) => trainer.with_labelled_validation(Labelled::new(valid, classes)?),
        None => trainer.with_validation(valid),
    })
}
