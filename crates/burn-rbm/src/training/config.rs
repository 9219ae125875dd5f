//! The trainer's settings.

use burn::config::Config;
use serde::{Deserialize, Serialize};

use super::{EarlyStopping, OnDivergence, Plan, Schedule, Trainer};
use crate::contrastive::{Chains, Direction, Estimator, GaussianRule, Masker};
use crate::error::require;
use crate::{GaussianStep, Measure, Sampler, VarianceMode};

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

/// Configures a [`Trainer`]. The defaults are CD-1 with plain SGD.
#[derive(Config, Debug)]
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
    /// Whether to take each step as if every unit had its running mean subtracted (Montavon and
    /// Müller 2012). That helps the likelihood; the model stays an ordinary RBM.
    #[config(default = false)]
    pub(super) centered: bool,
    /// Where the chains of the negative phase start.
    #[config(default = "Sampler::Cd")]
    sampler: Sampler,
    /// The `k` of CD-k.
    #[config(default = 1)]
    gibbs_steps: usize,
    /// The number of persistent chains, at each temperature. Without it there is one for each row of
    /// the first batch.
    chains: Option<usize>,
    /// The number of temperatures, for [`Sampler::Tempering`].
    #[config(default = 10)]
    temperatures: usize,
    /// The model is the mean of the parameters over this last share of the steps, from 0 to 1. That
    /// takes the noise out of a run whose rate does not fall to zero.
    #[config(default = 0.0)]
    pub(super) averaging: f64,
    /// Whether the Gaussian units' variance is trained.
    #[config(default = "VarianceMode::Fixed")]
    pub(super) variance: VarianceMode,
    /// A learned variance falls no lower than this. The lower it is, the worse the chains mix.
    #[config(default = 0.01)]
    pub(super) min_variance: f64,
    /// What the chains take for a Gaussian unit.
    #[config(default = "GaussianStep::Sample")]
    gaussian_step: GaussianStep,
    /// The share of the hidden units that each row does without, in both phases. The trained
    /// model's [keep rate](crate::Rbm::keep_rate) is 1 less this.
    #[config(default = 0.0)]
    pub(super) dropout: f64,
    /// The share of the weights that each batch does without. The model holds the weights' means.
    #[config(default = 0.0)]
    dropconnect: f64,
    /// After each step, a hidden unit's weights are shrunk to this norm if they exceed it.
    pub(super) max_norm: Option<f64>,
    /// What to do with values between 0 and 1.
    #[config(default = "InputMode::Given")]
    pub(super) inputs: InputMode,
    /// The figure to report after each epoch, and to stop on.
    #[config(default = "Measure::CrossEntropy")]
    pub(super) measure: Measure,
    /// When to give up on improving the measure on validation data.
    pub(super) early_stopping: Option<EarlyStopping>,
    /// The seed of the shuffling and the sampling.
    #[config(default = 0)]
    pub(super) seed: u64,
}

impl TrainerConfig {
    /// Checks the settings and makes the trainer.
    pub fn init<'a>(&self) -> crate::Result<Trainer<'a>> {
        self.plan().check()?;
        let valid = (1e-6..=1e6).contains(&self.min_variance);
        require(
            valid,
            "the least variance",
            "from 1e-6 to 1e6",
            self.min_variance,
        )?;
        let masker = Masker::new(self.dropout, self.dropconnect, self.seed)?;
        let gaussians = GaussianRule::new(self.variance, self.gaussian_step)?;
        let valid = (0.0..=1.0).contains(&self.averaging);
        require(
            valid,
            "the share of steps to average",
            "from 0 to 1",
            self.averaging,
        )?;
        let chains = Chains::new(self.sampler, self.gibbs_steps, gaussians)?.with_sizes(
            self.chains,
            self.temperatures,
            self.dropout,
        )?;
        let estimator = Estimator::new(chains, Direction::Descent, masker, self.seed);
        Ok(Trainer::new(self.clone(), estimator))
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
