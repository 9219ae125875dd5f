//! What every kind of training can be given.

use std::ops::ControlFlow;
use std::time::Duration;

use super::{Checkpoint, Contrastive, Hooks, Progress, Saver};
use crate::{Error, Examples, Labelled, Quantities, Result};

/// Trains an [`Rbm`](crate::Rbm) or a [`ClassRbm`](crate::ClassRbm) by contrastive divergence. Make
/// one with [`TrainerConfig::init`](super::TrainerConfig::init). A [`FineTuner`](crate::FineTuner) is
/// the same builder with another method `M`.
///
/// On the CPU, one seed gives the same weights to the bit, whatever the number of threads.
#[must_use]
pub struct Trainer<'a, M = Contrastive> {
    pub(crate) method: M,
    pub(crate) validation: Option<&'a dyn Examples>,
    validation_classes: Option<&'a [usize]>,
    validation_targets: Option<&'a [Vec<f64>]>,
    pub(crate) hooks: Hooks<'a>,
}

impl<'a, M> Trainer<'a, M> {
    pub(crate) fn new(method: M) -> Self {
        Self {
            method,
            validation: None,
            validation_classes: None,
            validation_targets: None,
            hooks: Hooks::default(),
        }
    }

    /// Measures the model on this data after each epoch.
    pub fn with_validation(mut self, data: &'a dyn Examples) -> Self {
        self.validation = Some(data);
        self.validation_classes = None;
        self.validation_targets = None;
        self
    }

    /// [`with_validation`](Self::with_validation), for a classifier.
    pub fn with_labelled_validation(mut self, data: Labelled<'a>) -> Self {
        self = self.with_validation(data.examples);
        self.validation_classes = Some(data.classes);
        self
    }

    /// [`with_validation`](Self::with_validation), for a regressor.
    pub fn with_validation_quantities(mut self, data: Quantities<'a>) -> Self {
        self = self.with_validation(data.examples);
        self.validation_targets = Some(data.targets);
        self
    }

    /// Calls `callback` after each step and each epoch. `ControlFlow::Break` ends the run.
    pub fn with_callback(
        mut self,
        callback: impl FnMut(Progress<'_>) -> ControlFlow<()> + 'a,
    ) -> Self {
        self.hooks.callback = Box::new(callback);
        self
    }

    /// Gives `save` a [`Checkpoint`] at the start, about once a `period`, and when the run ends or is
    /// broken off. An error from `save` ends the run. A period of zero means every step; any other is
    /// stretched so that saving takes at most a fiftieth of the time.
    ///
    /// It does not go with [`with_optimizer`](Trainer::with_optimizer), since burn's records of an
    /// optimizer promise no stability.
    pub fn with_checkpoints(
        mut self,
        period: Duration,
        save: impl FnMut(Checkpoint) -> Result<()> + 'a,
    ) -> Self {
        self.hooks.saver = Some(Saver::new(period, save));
        self
    }

    /// Goes on from a `checkpoint`. On the CPU the result is that of an unbroken run, to the bit.
    ///
    /// Give it the same first model, data and regularizers as before. Other settings, another
    /// shape or another number of rows are refused. There may be more epochs, and the schedule is
    /// then that of the longer run.
    pub fn resuming(mut self, checkpoint: Checkpoint) -> Self {
        self.hooks.resumed = Some(checkpoint);
        self
    }

    /// Has a run that diverges give its last good model, with [`Stop::Diverged`](super::Stop::Diverged),
    /// in place of [`Error::Diverged`].
    pub fn keeping_last_good(mut self) -> Self {
        self.hooks.keeps_last_good = true;
        self
    }

    /// The validation data of a regressor.
    pub(crate) fn validation_quantities(&self) -> Result<Option<Quantities<'a>>> {
        let pair = |examples| {
            Quantities::new(
                examples,
                self.validation_targets
                    .ok_or(Error::ValidationWithoutTargets)?,
            )
        };
        self.validation.map(pair).transpose()
    }

    /// The validation data of a classifier.
    pub(crate) fn labelled_validation(&self) -> Result<Option<Labelled<'a>>> {
        match (self.validation, self.validation_classes) {
            (Some(examples), Some(classes)) => Ok(Some(Labelled { examples, classes })),
            (Some(_), None) => Err(Error::UnlabelledValidation),
            (None, _) => Ok(None),
        }
    }
}
