//! The trainer that the settings describe.

use anyhow::Result;
use burn_rbm::regularizer::{Every, Reach, WarmUp};
use burn_rbm::{
    EarlyStopping, InputMode, Measure, Objective, OnDivergence, Trainer, TrainerConfig,
};

use super::Settings;
use super::choices::{Binarize, Classifier, ReachName, SamplerName, StopOn};
use super::penalty::Options;
use super::resolved::{
    DEFAULT_GENERATIVE_WEIGHT, DEFAULT_MIN_VARIANCE, DEFAULT_SPARSITY_TARGET, DEFAULT_TEMPERATURES,
};

impl Settings {
    /// `None` unless the model is a classifier.
    pub(crate) fn objective(&self) -> Option<Objective> {
        let weight = self.generative_weight.unwrap_or(DEFAULT_GENERATIVE_WEIGHT);
        match self.classifier {
            Classifier::None => None,
            Classifier::Generative => Some(Objective::Generative),
            Classifier::Discriminative => Some(Objective::Discriminative),
            Classifier::Hybrid => Some(Objective::Hybrid(weight)),
        }
    }

    /// A line for each setting that will not do what it seems to.
    pub(crate) fn doubts(&self) -> impl Iterator<Item = String> {
        let idle = self.generative_weight.is_some() && self.classifier != Classifier::Hybrid;
        let idle = idle
            .then(|| "--generative-weight has no effect without --classifier hybrid".to_owned());
        let unfinished = self
            .warm_up
            .iter()
            .filter(|ramp| ramp.end() > self.epochs as f64);
        idle.into_iter().chain(
            unfinished
                .map(|ramp| format!("the warm-up of {} ends after the run does", ramp.name())),
        )
    }

    /// The same, for a run that has no validation data to stop on.
    pub(crate) fn unwatched(mut self) -> Self {
        self.stop_on = StopOn::None;
        self
    }

    /// The penalties that are on and did not follow from the data.
    pub(crate) fn own_penalties(&self) -> impl Iterator<Item = &'static str> {
        let on = self.regularizer.iter().filter(|penalty| penalty.is_on());
        (on.map(|penalty| penalty.name())).filter(|name| self.derived_strength(name).is_none())
    }

    pub(crate) fn stops_early(&self) -> bool {
        self.stop_on != StopOn::None
    }

    /// The measure that the run reports.
    pub(crate) fn measure(&self) -> Measure {
        match (self.stop_on, self.classifier) {
            (StopOn::None, Classifier::None) | (StopOn::Reconstruction, _) => Measure::CrossEntropy,
            (StopOn::None | StopOn::Error, _) => Measure::ClassError,
            (StopOn::SquaredError, _) => Measure::SquaredError,
            (StopOn::Likelihood, Classifier::None | Classifier::Generative) => {
                Measure::LogLikelihood
            }
            (StopOn::Likelihood, _) => Measure::ClassLogLikelihood,
        }
    }

    pub(crate) fn inputs(&self) -> InputMode {
        match self.binarize {
            Binarize::Sample => InputMode::Sampled,
            Binarize::None | Binarize::Threshold => InputMode::Given,
        }
    }

    /// The most rows or chains that a step holds, on a data set of so many `rows`.
    pub(crate) fn rows_a_step(&self, rows: usize) -> usize {
        let chains = match self.sampler {
            SamplerName::Cd => 0,
            _ => self.chains.unwrap_or(self.batch_size),
        };
        let chains = chains.saturating_mul(self.temperatures.unwrap_or(1));
        self.batch_size.min(rows).max(chains)
    }

    /// The trainer for a data set of so many `rows`, which say how many steps an epoch has.
    pub(crate) fn trainer<'a>(&self, rows: usize) -> Result<Trainer<'a>> {
        let patience = self.patience.filter(|_| self.stop_on != StopOn::None);
        let mut trainer = TrainerConfig::new()
            .with_sampler(self.sampler.into())
            .with_gibbs_steps(self.gibbs_steps)
            .with_chains(self.chains)
            .with_temperatures(self.temperatures.unwrap_or(DEFAULT_TEMPERATURES))
            .with_averaging(self.averaging)
            .with_variance(self.variance())
            .with_min_variance(self.min_variance.unwrap_or(DEFAULT_MIN_VARIANCE))
            .with_gaussian_step(self.gaussian_step())
            .with_epochs(self.epochs)
            .with_batch_size(self.batch_size)
            .with_learning_rate(self.learning_rate)
            .with_on_divergence(self.on_divergence.or(Some(OnDivergence::Fail)))
            .with_schedule(self.schedule.into())
            .with_momentum(self.momentum)
            .with_centered(self.centered)
            .with_dropout(self.dropout)
            .with_dropconnect(self.dropconnect)
            .with_max_norm(Some(self.max_norm).filter(|&limit| limit != 0.0))
            .with_inputs(self.inputs())
            .with_measure(self.measure())
            .with_early_stopping(patience.map(EarlyStopping::new))
            .with_seed(self.seed)
            .init()?;
        let options = Options {
            sparsity_target: self.sparsity_target.unwrap_or(DEFAULT_SPARSITY_TARGET),
            reach: match self.mean_activation_reach {
                Some(ReachName::WeightsAndBias) => Reach::WeightsAndBias,
                Some(ReachName::Bias) | None => Reach::Bias,
            },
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
                let steps = ramp.steps(rows.div_ceil(self.batch_size));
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
