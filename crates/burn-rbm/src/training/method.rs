//! What a trainer by contrastive divergence can be given besides.

use burn::lr_scheduler::module_lr_scheduler::ModuleLrScheduler;
use burn::optim::ModuleOptimizer;

use super::{OnDivergence, Plan, Trainer, TrainerConfig};
use crate::contrastive::Estimator;
use crate::regularizer::Regularizer;
use crate::{Error, Groups, Measure, ModelKind, Rbm, Result, Sampler};

/// The method of a [`Trainer`] that a [`TrainerConfig`] has made.
pub struct Contrastive {
    pub(super) config: TrainerConfig,
    pub(super) estimator: Estimator,
    pub(super) optimizer: Option<ModuleOptimizer>,
    pub(super) scheduler: Option<ModuleLrScheduler>,
    pub(super) groups: Option<Groups>,
}

impl Contrastive {
    pub(super) fn plan(&self) -> Plan {
        let mut plan = self.config.plan();
        if self.optimizer.is_some() || self.scheduler.is_some() {
            plan.on_divergence = OnDivergence::Fail;
        }
        plan
    }
}

impl Trainer<'_> {
    /// Adds a penalty.
    pub fn with_regularizer(mut self, regularizer: impl Regularizer + 'static) -> Self {
        self.method
            .estimator
            .regularizers
            .push(Box::new(regularizer));
        self
    }

    /// Measures sparseness and the order in these groups after each epoch, as
    /// [`Epoch::topography`](super::Epoch::topography). It does not change what is learned.
    pub fn with_groups(mut self, groups: Groups) -> Self {
        self.method.groups = Some(groups);
        self
    }

    /// Uses one of burn's optimizers in place of the configured SGD and its momentum. The
    /// optimizer needs each gradient whole, so a step takes several times as long on the CPU.
    pub fn with_optimizer(mut self, optimizer: impl Into<ModuleOptimizer>) -> Self {
        self.method.optimizer = Some(optimizer.into());
        self
    }

    /// Uses one of burn's schedulers in place of the configured rate and schedule. It is stepped
    /// once a batch.
    pub fn with_scheduler(mut self, scheduler: impl Into<ModuleLrScheduler>) -> Self {
        self.method.scheduler = Some(scheduler.into());
        self
    }

    /// Refuses a model that a regularizer or the groups do not fit.
    pub(crate) fn check(&self, rbm: &Rbm) -> Result<()> {
        let has_checkpoints = self.hooks.saver.is_some() || self.hooks.resumed.is_some();
        if self.method.optimizer.is_some() && has_checkpoints {
            return Err(Error::CheckpointOfOptimizer);
        }
        if self.method.optimizer.is_some() && self.method.estimator.sampler() == Sampler::Trajectory
        {
            return Err(Error::TrajectoryWithOptimizer);
        }
        self.method.estimator.check(rbm)?;
        if let Some(groups) = &self.method.groups {
            groups.check(rbm.dims()[1])?;
            rbm.require_binary_hidden("a map")?;
        }
        Ok(())
    }

    /// Refuses what [`fit`](Self::fit) would of its measure and early stopping, whatever the data.
    pub(crate) fn check_without_labels(&self) -> Result<()> {
        let config = &self.method.config;
        if matches!(
            config.measure,
            Measure::ClassError | Measure::ClassLogLikelihood
        ) {
            let kind = ModelKind::Rbm;
            return Err(Error::NotClassifier { kind });
        }
        self.method.plan().require_validation(self.validation)
    }
}
