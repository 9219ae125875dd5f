//! Whether a run takes its labels as classes or as a quantity.

use anyhow::{Result, anyhow, bail};
use burn_rbm_data::Target;
use serde::{Deserialize, Serialize};

use super::Input;
use crate::console::Console;
use crate::failure::wrong_call;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Task {
    /// The labels name classes
    Classify,
    /// The labels measure a quantity
    Regress,
}

impl Input {
    /// The `given` task, or else the one that the labels suggest, which is then said. It is `None`
    /// without labels.
    pub(crate) fn task(&self, given: Option<Task>, console: Console) -> Option<Task> {
        let labels = self.dataset().labels().filter(|_| self.has_labels())?;
        if given.is_some() {
            return given;
        }
        let name = self.name();
        let count = labels.distinct().len();
        match self.why_a_quantity() {
            Some(reason) => {
                console.note(format_args!(
                    "the labels of {name} are a quantity, since {reason}; --task classify takes them as classes"
                ));
                Some(Task::Regress)
            }
            None => {
                console.note(format_args!(
                    "the labels of {name} are {count} classes; --task chooses otherwise"
                ));
                Some(Task::Classify)
            }
        }
    }

    /// Refuses a quantity, which `what` cannot predict.
    pub(crate) fn require_classes(
        &self,
        given: Option<Task>,
        what: &str,
        console: Console,
    ) -> Result<Task> {
        match (given, self.why_a_quantity()) {
            (Some(Task::Regress), _) => Err(wrong_call!(
                "{what} predicts classes, and does no regression; `rbm probe` fits a ridge regression to a model's features"
            )),
            (None, Some(reason)) => bail!(
                "the labels of {} are a quantity, since {reason}, and {what} does no regression; \
                 `rbm probe` fits a ridge regression to a model's features, and --task classify takes the labels as classes",
                self.name()
            ),
            _ => Ok(self.task(given, console).unwrap_or(Task::Classify)),
        }
    }

    /// Each row's label as a number.
    pub(crate) fn quantities(&self) -> Result<Vec<f64>> {
        let name = self.name();
        let labels = self.dataset().labels();
        let labels = labels.ok_or_else(|| anyhow!("{name} has no labels"))?;
        labels.numbers().map_err(|label| {
            anyhow!("{name} has the label {label:?}, and a regression needs numbers")
        })
    }

    fn why_a_quantity(&self) -> Option<&'static str> {
        match self.dataset().labels()?.target() {
            Target::Fractions => Some("they have fractions"),
            Target::Scattered => Some("most of their values hardly recur"),
            _ => None,
        }
    }
}
