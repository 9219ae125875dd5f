//! The trainer that the settings describe.

use burn_rbm::regularizer::{Every, WarmUp};
use burn_rbm::{
    EarlyStopping, Examples, InputMode, LinearProbeConfig, Measure, Objective, OnDivergence,
    Sampler, Trainer, TrainerConfig,
};

use super::penalty::Options;
use super::{Binarize, Classifier, Settings, StopOn};
use crate::data::Input;
use crate::declaration::Named;
use crate::error::Result;
use crate::observer::{Observer, Warning};

impl Settings {
    /// `None` unless the model is a classifier.
    pub(crate) fn objective(&self) -> Option<Objective> {
        match self.classifier() {
            Classifier::None => None,
            Classifier::Generative => Some(Objective::Generative),
            Classifier::Discriminative => Some(Objective::Discriminative),
            Classifier::Hybrid => Some(Objective::Hybrid(self.generative_weight())),
        }
    }

    /// Warns of each setting that will not do what it seems to.
    pub(crate) fn warn_of_doubts(&self, observer: &dyn Observer) {
        if self.generative_weight.is_some() && self.classifier() != Classifier::Hybrid {
            observer.warn(Warning::IdleGenerativeWeight);
        }
        for ramp in &self.warm_up {
            if ramp.end() > self.epochs() as f64 {
                let penalty = ramp.name().to_owned();
                observer.warn(Warning::LongWarmUp { penalty });
            }
        }
    }

    pub(crate) fn probe(&self) -> LinearProbeConfig {
        probe_config(self.probe_l2.clone())
    }

    pub(crate) fn stops_early(&self) -> bool {
        self.stop_on() != StopOn::None
    }

    /// The measure that the run reports.
    pub(crate) fn measure(&self) -> Measure {
        match (self.stop_on(), self.classifier()) {
            (StopOn::None, Classifier::None) | (StopOn::Reconstruction, _) => Measure::CrossEntropy,
            (StopOn::None | StopOn::Error, _) => Measure::ClassError,
            (StopOn::SquaredError, _) => Measure::SquaredError,
            (StopOn::Likelihood, Classifier::None | Classifier::Generative) => {
                Measure::LogLikelihood
            }
            (StopOn::Likelihood, _) => Measure::ClassLogLikelihood,
        }
    }

    /// The same for one RBM on this data. Trajectory tempering has the likelihood for nothing, if the
    /// rows are whole states.
    pub(crate) fn measure_on(&self, train: &Input) -> Measure {
        let is_free = self.sampler() == Sampler::Trajectory
            && !self.stops_early()
            && self.objective().is_none();
        let has_likelihood =
            || !train.has_gaps() && (self.inputs() == InputMode::Sampled || train.is_binary());
        match is_free && has_likelihood() {
            true => Measure::LogLikelihood,
            false => self.measure(),
        }
    }

    pub(crate) fn inputs(&self) -> InputMode {
        match self.binarize() {
            Binarize::Sample => InputMode::Sampled,
            Binarize::None | Binarize::Threshold => InputMode::Given,
        }
    }

    /// The most rows or chains that a step holds, on a data set of so many `rows`.
    pub(crate) fn rows_a_step(&self, rows: usize) -> usize {
        let chains = match self.sampler() {
            Sampler::Cd => 0,
            _ => self.chains.unwrap_or(self.batch_size()),
        };
        let chains = chains.saturating_mul(self.temperatures.unwrap_or(1));
        self.batch_size().min(rows).max(chains)
    }

    /// Refuses what the trainer would.
    pub(crate) fn check_trainer(&self) -> Result<()> {
        self.trainer(1, OnDivergence::Fail).map(drop)
    }

    /// The trainer for a data set of so many `rows`, which say how many steps an epoch has.
    pub(crate) fn trainer<'a>(
        &self,
        rows: usize,
        on_divergence: OnDivergence,
    ) -> Result<Trainer<'a>> {
        self.trainer_of(self.measure(), rows, on_divergence)
    }

    /// The same, reporting this `measure`.
    pub(crate) fn trainer_of<'a>(
        &self,
        measure: Measure,
        rows: usize,
        on_divergence: OnDivergence,
    ) -> Result<Trainer<'a>> {
        let patience = self.stops_early().then(|| self.patience());
        let mut trainer = TrainerConfig::new()
            .with_sampler(self.sampler())
            .with_gibbs_steps(self.gibbs_steps())
            .with_chains(self.chains)
            .with_temperatures(self.temperatures())
            .with_averaging(self.averaging())
            .with_variance(self.variance())
            .with_min_variance(self.min_variance())
            .with_gaussian_step(self.gaussian_step())
            .with_epochs(self.epochs())
            .with_batch_size(self.batch_size())
            .with_learning_rate(self.learning_rate())
            .with_on_divergence(Some(on_divergence))
            .with_schedule(self.schedule())
            .with_momentum(self.momentum())
            .with_centered(self.centered())
            .with_dropout(self.dropout())
            .with_dropconnect(self.dropconnect())
            .with_max_norm(Some(self.max_norm()).filter(|&limit| limit != 0.0))
            .with_gauge(self.gauge)
            .with_inputs(self.inputs())
            .with_measure(measure)
            .with_early_stopping(patience.map(EarlyStopping::new))
            .with_seed(self.seed())
            .init()?;
        let options = Options {
            sparsity_target: self.sparsity_target(),
            reach: self.mean_activation_reach(),
            groups: self.groups()?,
        };
        if let Some(groups) = &options.groups {
            trainer = trainer.with_groups(groups.clone());
        }
        for penalty in &self.regularizer {
            let Some(mut regularizer) = penalty.init(&options)? else {
                continue;
            };
            let name = penalty.name();
            if let Some(ramp) = self.warm_up.iter().find(|ramp| ramp.name() == name) {
                let steps = ramp.steps(rows.div_ceil(self.batch_size()));
                regularizer = Box::new(WarmUp::new(regularizer, steps)?);
            }
            if let Some(period) = self.every.iter().find(|period| period.name() == name) {
                regularizer = Box::new(Every::new(regularizer, period.steps())?);
            }
            trainer = trainer.with_regularizer(regularizer);
        }
        Ok(trainer)
    }
}

/// The probe that chooses among these L2 `weights`, or else among its own.
pub(crate) fn probe_config(weights: Option<Vec<f64>>) -> LinearProbeConfig {
    match weights {
        Some(weights) => LinearProbeConfig::new().with_l2_weights(weights),
        None => LinearProbeConfig::new(),
    }
}
