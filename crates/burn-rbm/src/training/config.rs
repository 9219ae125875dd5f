//! The trainer's settings.

use serde::{Deserialize, Serialize};

use super::{Contrastive, EarlyStopping, OnDivergence, Plan, Schedule, Trainer};
use crate::contrastive::{Direction, with_estimator_settings};
use crate::error::require;
use crate::{Gauge, Measure};

/// What training does with values between 0 and 1 for binary and categorical units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum InputMode {
    /// It uses them as they are.
    Given,
    /// It takes them as probabilities, and draws zeros and ones afresh for every batch.
    Sampled,
}

with_estimator_settings! {
    /// Configures a [`Trainer`]. The defaults are CD-1 with plain SGD.
    pub struct TrainerConfig {
        /// Passes over the data.
        #[config(default = 10)]
        pub(super) epochs: usize,
        /// Rows a step. The last batch of an epoch may be shorter, and is averaged over its own rows.
        #[config(default = 10)]
        pub(super) batch_size: usize,
        /// The learning rate at the first step.
        #[config(default = 0.1)]
        pub(super) learning_rate: f64,
        /// What to do if the run diverges. Without it a run at the default rate retries, and any other
        /// fails. A run with one of burn's optimizers or schedulers always fails.
        on_divergence: Option<OnDivergence>,
        /// How the learning rate changes over the run.
        #[config(default = "Schedule::Constant")]
        pub(super) schedule: Schedule,
        /// SGD's momentum, from 0 to below 1: `v = momentum·v + g`, then `θ −= rate·v`.
        #[config(default = 0.0)]
        pub(super) momentum: f64,
        /// The model is the mean of the parameters over this last share of the steps, from 0 to 1. That
        /// takes the noise out of a run whose rate does not fall to zero.
        #[config(default = 0.0)]
        pub(super) averaging: f64,
        /// A learned variance falls no lower than this. The lower it is, the worse the chains mix.
        #[config(default = 0.01)]
        pub(super) min_variance: f64,
        /// After each step, a hidden unit's weights are shrunk to this norm if they exceed it.
        pub(super) max_norm: Option<f64>,
        /// Which weights to keep for categorical units. Without it they are [free](Gauge::Free).
        pub(super) gauge: Option<Gauge>,
        /// What to do with values between 0 and 1.
        #[config(default = "InputMode::Given")]
        pub(super) inputs: InputMode,
        /// The figure to report after each epoch, and to stop on.
        #[config(default = "Measure::CrossEntropy")]
        pub(super) measure: Measure,
        /// When to give up on improving the measure on validation data.
        pub(super) early_stopping: Option<EarlyStopping>,
    }
}

impl TrainerConfig {
    /// Checks the settings and makes the trainer.
    pub fn init<'a>(&self) -> crate::Result<Trainer<'a>> {
        self.plan().check()?;
        let Self {
            min_variance,
            averaging,
            ..
        } = *self;
        let valid = (1e-6..=1e6).contains(&min_variance);
        require(
            valid,
            "the minimum variance",
            "from 1e-6 to 1e6",
            min_variance,
        )?;
        let valid = (0.0..=1.0).contains(&averaging);
        require(
            valid,
            "the share of steps to average",
            "from 0 to 1",
            averaging,
        )?;
        Ok(Trainer::new(Contrastive {
            config: self.clone(),
            estimator: self.estimator(Direction::Descent)?,
            optimizer: None,
            scheduler: None,
            groups: None,
        }))
    }

    pub(super) fn plan(&self) -> Plan {
        let unless_told = match self.learning_rate == Self::new().learning_rate {
            true => OnDivergence::Retry,
            false => OnDivergence::Fail,
        };
        Plan {
            epochs: self.epochs,
            most_epochs: None,
            on_divergence: self.on_divergence.unwrap_or(unless_told),
            batch_size: self.batch_size,
            learning_rate: self.learning_rate,
            schedule: self.schedule,
            momentum: self.momentum,
            max_norm: self.max_norm,
            early_stopping: self.early_stopping,
            measure: self.measure,
        }
    }
}
