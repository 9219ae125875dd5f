//! What a run tells its caller.

use std::time::Duration;

use crate::{Evaluation, Rbm, Result, Topography};

/// News for [`Trainer::with_callback`](super::Trainer::with_callback).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// A step is done.
    #[non_exhaustive]
    Step {
        /// The steps so far.
        done: u64,
        /// The steps of the whole run, unless it stops early.
        total: u64,
    },
    /// An epoch is done.
    Epoch(&'a Epoch),
    /// The run has diverged, and starts again from its first epoch.
    #[non_exhaustive]
    Restarted {
        /// The lower rate that it now starts with.
        learning_rate: f64,
    },
    /// The run has not converged, and goes on.
    #[non_exhaustive]
    Extended {
        /// The epochs that it now has in all.
        epochs: usize,
    },
    /// The run has no validation data, and finds how many epochs it needs by a second run with some
    /// rows held out. The next steps are that run's.
    Trial,
    /// The run has not converged, and may have no more epochs.
    #[non_exhaustive]
    CutShort {
        /// Those that it gets.
        epochs: usize,
    },
}

/// The figures at the end of an epoch.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Epoch {
    /// Its number, from 1.
    pub number: usize,
    /// The steps since the run began.
    pub steps: u64,
    /// The time since the run began.
    pub elapsed: Duration,
    /// The learning rate of its last step.
    pub learning_rate: f64,
    /// The [`Measure`](crate::Measure) on a fixed sample of up to 1,000 training rows.
    pub train: f64,
    /// The measure on the validation data, if there is any.
    pub validation: Option<f64>,
    /// Each regularizer's name and its penalty `λ·Ω` on that sample, with the `λ` of the next step.
    pub penalties: Vec<(String, f64)>,
    /// For a trainer [with groups](super::Trainer::with_groups): the figures on the validation data,
    /// or else on that sample.
    pub evaluation: Option<Evaluation>,
    /// Likewise, the order of the hidden units.
    pub topography: Option<Topography>,
    /// With [tempering](crate::Sampler::Tempering), the share of the recent swaps that each pair of
    /// neighbouring temperatures accepted, from the hottest down.
    pub swap_rates: Vec<f64>,
}

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Stop {
    /// It ran all its epochs.
    Finished,
    /// [`EarlyStopping`](super::EarlyStopping) ended it.
    Early,
    /// The callback ended it.
    Interrupted,
    /// It diverged, and its trainer was [keeping the last good model](super::Trainer::keeping_last_good).
    Diverged,
}

/// The outcome of [`Trainer::fit`](super::Trainer::fit).
#[derive(Clone, Debug)]
pub struct Trained<M = Rbm> {
    pub(super) model: M,
    pub(super) model_epoch: usize,
    pub(super) history: Vec<Epoch>,
    pub(super) stop: Stop,
    pub(super) learning_rate: f64,
}

impl<M> Trained<M> {
    /// The same run with its model in another form.
    pub fn map<N>(self, change: impl FnOnce(M) -> N) -> Trained<N> {
        Trained {
            model: change(self.model),
            model_epoch: self.model_epoch,
            history: self.history,
            stop: self.stop,
            learning_rate: self.learning_rate,
        }
    }

    pub(crate) fn try_map<N>(self, change: impl FnOnce(M) -> Result<N>) -> Result<Trained<N>> {
        Ok(Trained {
            model: change(self.model)?,
            model_epoch: self.model_epoch,
            history: self.history,
            stop: self.stop,
            learning_rate: self.learning_rate,
        })
    }

    /// The best model under early stopping; otherwise the last.
    pub fn model(&self) -> &M {
        &self.model
    }

    /// [`model`](Self::model), without the rest.
    pub fn into_model(self) -> M {
        self.model
    }

    /// The epoch that the model is from; 0 stands for the model that training began with.
    pub fn model_epoch(&self) -> usize {
        self.model_epoch
    }

    /// Every epoch's figures. An epoch that was interrupted counts as a short one.
    pub fn history(&self) -> &[Epoch] {
        &self.history
    }

    /// The rate that the run started with, the last time that it [started](super::OnDivergence::Retry).
    pub fn learning_rate(&self) -> f64 {
        self.learning_rate
    }

    /// Why the run ended.
    pub fn stop(&self) -> Stop {
        self.stop
    }
}
