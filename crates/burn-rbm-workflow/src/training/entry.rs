//! The ways to train: in one call, or in two steps with an observer and checkpoints.

use std::sync::Arc;

use burn_rbm::Team;

use super::network::NetworkTraining;
use super::rbm::RbmTraining;
use super::stack::StackTraining;
use super::{Checkpoints, Run};
use crate::error::{Error, Result};
use crate::fitted::Fitted;
use crate::observer::{Observer, Silent};
use crate::settings::{Settings, StackSettings, TuningSettings};

/// Trains one RBM, as `rbm train` does.
pub fn train(settings: Settings) -> Result<Run> {
    Training::rbm(settings, Checkpoints::none(), Silent)?.fit_soundly()
}

/// Trains a stack of RBMs a layer at a time, as `rbm pretrain` does.
pub fn pretrain(settings: impl Into<StackSettings>) -> Result<Run> {
    Training::stack(settings, Checkpoints::none(), Silent)?.fit_soundly()
}

/// Makes the `model` a classifier or an autoencoder and trains it by backpropagation, as
/// `rbm finetune` does.
pub fn finetune(model: &Fitted, settings: TuningSettings) -> Result<Run> {
    Training::network(Some(model), settings, Checkpoints::none(), Silent)?.fit_soundly()
}

/// A run whose settings are checked and whose data is read. Nothing has been written yet.
pub struct Training(Box<dyn FnOnce() -> Result<Run> + Send>);

impl Training {
    /// Prepares what [`train`] does.
    pub fn rbm(
        settings: Settings,
        checkpoints: Checkpoints,
        observer: impl Observer + 'static,
    ) -> Result<Self> {
        let training = RbmTraining::new(settings, checkpoints, None, Arc::new(observer))?;
        Ok(Self(Box::new(|| training.fit())))
    }

    /// The same as one rank of a `team`, such as that of [`Mpi`](crate::Mpi), which it leaves at the end.
    ///
    /// Every rank gives the same settings and checkpoints, and ends with the same model. Only rank 0
    /// saves checkpoints. An error on any rank ends all of them.
    pub fn distributed(
        settings: Settings,
        checkpoints: Checkpoints,
        observer: impl Observer + 'static,
        team: &Team,
    ) -> Result<Self> {
        let training = RbmTraining::new(settings, checkpoints, Some(team), Arc::new(observer));
        let team = team.clone();
        let fail = move |own: Error| team.fail(&own).map_or(own, Error::from);
        let training = training.map_err(&fail)?;
        Ok(Self(Box::new(|| training.fit().map_err(fail))))
    }

    /// Prepares what [`pretrain`] does.
    pub fn stack(
        settings: impl Into<StackSettings>,
        checkpoints: Checkpoints,
        observer: impl Observer + 'static,
    ) -> Result<Self> {
        let training = StackTraining::new(settings.into(), checkpoints, Arc::new(observer))?;
        Ok(Self(Box::new(|| training.fit())))
    }

    /// Prepares what [`finetune`] does. A `model` is trained on its own backend. Without one, the
    /// settings name its file.
    pub fn network(
        model: Option<&Fitted>,
        settings: TuningSettings,
        checkpoints: Checkpoints,
        observer: impl Observer + 'static,
    ) -> Result<Self> {
        let training = NetworkTraining::new(model, settings, checkpoints, Arc::new(observer))?;
        Ok(Self(Box::new(|| training.fit())))
    }

    /// Trains. A run that diverges, or that the observer stops, comes back like any other with its
    /// last good model, so ask it [why it stopped](Run::stop).
    pub fn fit(self) -> Result<Run> {
        self.0()
    }

    fn fit_soundly(self) -> Result<Run> {
        let run = self.fit()?;
        run.divergence().map_or(Ok(run), Err)
    }
}
