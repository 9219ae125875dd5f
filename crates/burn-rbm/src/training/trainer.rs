//! The trainer, as users put it together.

use std::ops::ControlFlow;
use std::time::Duration;

use burn::lr_scheduler::module_lr_scheduler::ModuleLrScheduler;
use burn::optim::ModuleOptimizer;
use burn_rbm_kernels::Noise;

use super::run::{Data, Run};
use super::{Feed, Hooks, OnDivergence, Progress, Saver, Trained, TrainerConfig, follow};
use crate::contrastive::Estimator;
use crate::error::require;
use crate::examples::{MeanFilled, values};
use crate::model::Values;
use crate::primitives::with_primitives;
use crate::regularizer::Regularizer;
use crate::{
    BaseRates, Checkpoint, ClassRbm, Error, Examples, Groups, Labelled, Measure, Model, Objective,
    Rbm, Result,
};

/// Trains an [`Rbm`] by contrastive divergence, or a [`ClassRbm`]. Make one with [`TrainerConfig::init`].
///
/// On the CPU, one seed gives the same weights to the bit, whatever the number of threads.
#[must_use]
pub struct Trainer<'a> {
    pub(super) config: TrainerConfig,
    pub(super) estimator: Estimator,
    pub(crate) validation: Option<&'a dyn Examples>,
    labelled_validation: Option<Labelled<'a>>,
    pub(super) optimizer: Option<ModuleOptimizer>,
    pub(super) scheduler: Option<ModuleLrScheduler>,
    pub(super) groups: Option<Groups>,
    hooks: Hooks<'a>,
}

impl<'a> Trainer<'a> {
    pub(super) fn new(config: TrainerConfig, estimator: Estimator) -> Self {
        Self {
            config,
            estimator,
            validation: None,
            labelled_validation: None,
            optimizer: None,
            scheduler: None,
            groups: None,
            hooks: Hooks::default(),
        }
    }

    /// Adds a penalty.
    pub fn with_regularizer(mut self, regularizer: impl Regularizer + 'static) -> Self {
        self.estimator.regularizers.push(Box::new(regularizer));
        self
    }

    /// Measures the model on this data after each epoch.
    pub fn with_validation(self, data: &'a dyn Examples) -> Self {
        Self {
            validation: Some(data),
            labelled_validation: None,
            ..self
        }
    }

    /// [`with_validation`](Self::with_validation), for a classifier.
    pub fn with_labelled_validation(self, data: Labelled<'a>) -> Self {
        Self {
            validation: Some(data.examples),
            labelled_validation: Some(data),
            ..self
        }
    }

    /// Measures sparseness and the order in these groups after each epoch, as
    /// [`Epoch::topography`](super::Epoch::topography). It does not change what is learned.
    pub fn with_groups(self, groups: Groups) -> Self {
        Self {
            groups: Some(groups),
            ..self
        }
    }

    /// Uses one of burn's optimizers in place of the configured SGD and its momentum. The
    /// optimizer needs each gradient whole, so a step takes several times as long on the CPU.
    pub fn with_optimizer(self, optimizer: impl Into<ModuleOptimizer>) -> Self {
        Self {
            optimizer: Some(optimizer.into()),
            ..self
        }
    }

    /// Uses one of burn's schedulers in place of the configured rate and schedule. It is stepped
    /// once a batch.
    pub fn with_scheduler(self, scheduler: impl Into<ModuleLrScheduler>) -> Self {
        Self {
            scheduler: Some(scheduler.into()),
            ..self
        }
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
    /// It does not go with [`with_optimizer`](Self::with_optimizer), since burn's records of an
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

    /// Trains `rbm` on `data`, in `f32` on the model's device.
    ///
    /// In each batch, [gaps](Examples::has_gaps) are drawn from the model given the rest of their row.
    /// The figures of an epoch take a gap as its column's mean.
    ///
    /// A model that has been trained draws other noise than a new one, so it can be fitted to one chunk
    /// of a stream after another with the same seed.
    ///
    /// # Errors
    ///
    /// Data that [`Rbm::check`] refuses is refused before the first step. A run that blows up, and
    /// does not [retry](OnDivergence), ends in [`Error::Diverged`], which holds the last good model.
    pub fn fit(self, rbm: Rbm, data: &dyn Examples) -> Result<Trained> {
        let validation = self.validation;
        self.run(rbm, data, validation, None)
    }

    /// Trains a classifier as [`fit`](Self::fit) trains an RBM. Regularizers, masks and the
    /// max-norm treat the label group as they do the other visible units. Unless the objective is
    /// generative, a gap counts as its column's mean.
    ///
    /// # Errors
    ///
    /// As for [`fit`](Self::fit).
    pub fn fit_classifier(
        self,
        model: ClassRbm,
        data: Labelled<'_>,
        objective: Objective,
    ) -> Result<Trained<ClassRbm>> {
        objective.check()?;
        // Training holds a row as wide as the visible layer for each class.
        let fits = model.classes().saturating_mul(model.joint().dims()[0]) <= 1 << 30;
        require(
            fits,
            "the classes times the visible units",
            "at most 2^30",
            format_args!("{} × {}", model.classes(), model.joint().dims()[0]),
        )?;
        if self.validation.is_some() && self.labelled_validation.is_none() {
            return Err(Error::UNLABELLED_VALIDATION);
        }
        let validation = self
            .labelled_validation
            .map(|data| model.joint_rows(data))
            .transpose()?;
        let trained = self.run(
            model.joint().clone(),
            &model.joint_rows(data)?,
            validation.as_ref().map(|data| data as _),
            Some((model.classes(), objective)),
        );
        let classifier = |joint: Model| Ok(model.with_joint(joint.rbm()?.clone()).into());
        let trained = trained.map_err(|error| error.map_last_good(classifier))?;
        Ok(trained.map(|joint| model.with_joint(joint)))
    }

    /// Refuses a model that a regularizer or the groups do not fit.
    pub(crate) fn check(&self, rbm: &Rbm) -> Result<()> {
        if self.optimizer.is_some() && (self.hooks.saver.is_some() || self.hooks.resumed.is_some())
        {
            return Err(Error::Mismatch(
                "checkpoints are for the configured SGD, and not for one of burn's optimizers",
            ));
        }
        self.estimator.check(rbm)?;
        (self.groups.iter()).try_for_each(|groups| groups.check(rbm.dims()[1]))
    }

    /// Refuses what [`fit`](Self::fit) would of its measure and early stopping, whatever the data.
    pub(crate) fn check_without_labels(&self) -> Result<()> {
        match (
            self.config.measure,
            self.config.early_stopping,
            self.validation,
        ) {
            (Measure::ClassError | Measure::ClassLogLikelihood, ..) => Err(Error::NO_CLASSES),
            (_, Some(_), None) => Err(Error::NoValidation),
            _ => Ok(()),
        }
    }

    pub(crate) fn run(
        mut self,
        rbm: Rbm,
        data: &dyn Examples,
        validation: Option<&dyn Examples>,
        classes: Option<(usize, Objective)>,
    ) -> Result<Trained> {
        let mut plan = self.config.plan();
        if self.optimizer.is_some() || self.scheduler.is_some() {
            plan.on_divergence = OnDivergence::Fail;
        }
        self.check(&rbm)?;
        let has_gaps = data.has_gaps() || validation.is_some_and(Examples::has_gaps);
        if has_gaps && plan.measure == Measure::LogLikelihood {
            return Err(Error::Mismatch(
                "rows with gaps have no likelihood to stop on; stop on the reconstruction instead",
            ));
        }
        let base_rates = (has_gaps || self.estimator.tempers()).then(|| rbm.base_rates(data));
        let base_rates = base_rates.transpose()?;
        let means = &base_rates
            .as_ref()
            .map(BaseRates::means)
            .unwrap_or_default();
        let fill = |data| has_gaps.then_some(MeanFilled { data, means });
        let (filled, held_out) = (fill(data), validation.and_then(fill));
        let watched = filled.as_ref().map_or(data, |filled| filled);
        if let Some(validation) = validation.filter(|_| has_gaps) {
            (rbm.visible_layer()).check(validation, Values::Partial, &rbm.device())?;
        }
        let validation = held_out.as_ref().map(|data| data as _).or(validation);
        plan.check_data(&rbm.clone().into(), watched, validation)?;
        let seed = self.config.seed ^ past_training(&rbm);
        self.estimator.reseed(seed);
        let data = Data {
            seed,
            // A draw given the label would tell a discriminative step its answer.
            train: match classes {
                None | Some((_, Objective::Generative)) => data,
                Some(_) => watched,
            },
            watched,
            validation,
            base_rates,
        };
        let (device, hooks) = (
            rbm.device().without_autodiff(),
            std::mem::take(&mut self.hooks),
        );
        let feed = Feed::new(data.train, &device, seed)?;
        with_primitives!(&device, |ops| {
            let run = Run::new(self, ops, rbm.clone(), data, classes)?;
            follow(run, feed, rbm, plan, hooks)
        })
    }
}

/// A digest of the hidden biases, or 0 while they are all alike, as in a new model. With the seed
/// alone, calls on one chunk of data after another would each draw the same noise, and learn it.
fn past_training(rbm: &Rbm) -> u64 {
    let biases = values(rbm.hidden_bias().without_autodiff());
    match biases.iter().all(|&bias| bias == biases[0]) && (biases.len() > 1 || biases[0] == 0.0) {
        true => 0,
        false => (biases.iter())
            .fold(Noise::new(0), |noise, bias| {
                noise.child(bias.to_bits().into())
            })
            .bits(),
    }
}
