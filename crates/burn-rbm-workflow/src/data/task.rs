//! Whether a run takes its labels as classes or as a quantity.

use burn_rbm_data::{Labels, Target};
use serde::{Deserialize, Serialize};

use super::Input;
use crate::error::{DataError, Result, SettingError};
use crate::observer::{Note, Observer};

/// What the labels are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Task {
    /// The labels name classes
    Classify,
    /// The labels measure a quantity
    Regress,
}

impl Input {
    /// The `given` task, or else the one that the labels suggest, which is then said. It is `None`
    /// without labels.
    pub(crate) fn task(&self, given: Option<Task>, observer: &dyn Observer) -> Option<Task> {
        let labels = self.labels()?;
        if given.is_some() {
            return given;
        }
        let data = self.name().to_owned();
        match self.why_a_quantity() {
            Some(reason) => {
                observer.note(Note::Quantity { data, reason });
                Some(Task::Regress)
            }
            None => {
                observer.note(Note::Classes {
                    data,
                    classes: labels.distinct().len(),
                });
                Some(Task::Classify)
            }
        }
    }

    /// Refuses a quantity, which a classifying RBM cannot predict.
    pub(crate) fn require_classes(
        &self,
        given: Option<Task>,
        observer: &dyn Observer,
    ) -> Result<Task> {
        match (given, self.why_a_quantity()) {
            (Some(Task::Regress), _) => Err(SettingError::Regression.into()),
            (None, Some(reason)) => {
                let data = self.name().to_owned();
                Err(DataError::Quantity { data, reason }.into())
            }
            _ => Ok(self.task(given, observer).unwrap_or(Task::Classify)),
        }
    }

    /// Each row's label as a number.
    pub(crate) fn quantities(&self) -> Result<Vec<f64>> {
        let data = self.name().to_owned();
        let Some(labels) = self.dataset().labels() else {
            return Err(DataError::NoLabels { data }.into());
        };
        self.as_numbers(labels)
    }

    /// Its quantities, and those of any further targets.
    pub(crate) fn targets(&self) -> Result<Vec<Vec<f64>>> {
        let further = self
            .dataset()
            .further_labels()
            .iter()
            .map(|(_, labels)| self.as_numbers(labels));
        [self.quantities()].into_iter().chain(further).collect()
    }

    pub(crate) fn target_count(&self) -> usize {
        1 + self.dataset().further_labels().len()
    }

    fn as_numbers(&self, labels: &Labels) -> Result<Vec<f64>> {
        labels.numbers().map_err(|label| {
            let (data, label) = (self.name().to_owned(), label.to_owned());
            DataError::LabelNotNumber { data, label }.into()
        })
    }

    fn why_a_quantity(&self) -> Option<&'static str> {
        match self.dataset().labels()?.target() {
            _ if self.target_count() > 1 => Some("there are several for each row"),
            Target::Fractions => Some("they have fractions"),
            Target::Scattered => Some("most of their values hardly recur"),
            _ => None,
        }
    }
}
