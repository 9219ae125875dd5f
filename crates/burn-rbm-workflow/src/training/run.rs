//! A run that has ended.

use burn_rbm::{Epoch, Examples, Fidelity, Measure, Model, Stop, Trained, Units};

use super::classes::Classes;
use super::report::RankFigures;
use super::splits::Splits;
use crate::data::{Input, Task};
use crate::error::{Error, Place, Result};
use crate::fitted::Fitted;
use crate::settings::{Resolved, TuningSettings};

/// A trained model, with the data that it was trained on and how that went.
#[derive(derive_more::Debug)]
pub struct Run {
    pub(super) fitted: Fitted,
    #[debug(skip)]
    pub(super) data: Splits,
    /// For a classifier.
    #[debug(skip)]
    pub(super) classes: Option<Classes>,
    /// There is at least one.
    pub(super) stages: Vec<Stage>,
    pub(super) config: String,
    #[debug(skip)]
    pub(super) kind: Kind,
}

pub(super) enum Kind {
    Rbm {
        resolved: Box<Resolved>,
        probe: Option<Task>,
        ranks: Option<RankFigures>,
    },
    Stack,
    Network(Box<TuningSettings>),
}

/// The training of a whole model, or of one layer of a stack.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stage {
    /// In a stack, the layer's number from 1.
    pub layer: Option<usize>,
    /// What its epochs report.
    pub measure: Measure,
    /// Every epoch's figures.
    pub history: Vec<Epoch>,
    /// Why it ended.
    pub stop: Stop,
    /// The epoch that the model is from; 0 stands for the model that it began with.
    pub model_epoch: usize,
}

impl Stage {
    pub(super) fn new(trained: &Trained<Model>, measure: Measure, layer: Option<usize>) -> Self {
        Self {
            layer,
            measure,
            history: trained.history().to_vec(),
            stop: trained.stop(),
            model_epoch: trained.model_epoch(),
        }
    }
}

impl Run {
    /// The model, which has the run's observer.
    pub fn fitted(&self) -> &Fitted {
        &self.fitted
    }

    /// [`fitted`](Self::fitted), without the rest.
    pub fn into_fitted(self) -> Fitted {
        self.fitted
    }

    /// The text of a config file that repeats the run, with every setting that it chose.
    pub fn config(&self) -> &str {
        &self.config
    }

    /// One for each layer of a stack that was begun, and else just one.
    pub fn stages(&self) -> &[Stage] {
        &self.stages
    }

    /// The one that the run ended in.
    pub fn last_stage(&self) -> &Stage {
        &self.stages[self.stages.len() - 1]
    }

    /// Why the run ended.
    pub fn stop(&self) -> Stop {
        self.last_stage().stop
    }

    /// The rows that it trained on.
    pub fn training_data(&self) -> &Input {
        &self.data.train
    }

    /// For a run of the preset `generative` that came to its end, a few samples beside the training rows.
    pub fn fidelity(&self) -> Result<Option<Fidelity>> {
        let Kind::Rbm { resolved, .. } = &self.kind else {
            return Ok(None);
        };
        let has_ended = matches!(self.stop(), Stop::Finished | Stop::Early);
        let train = &self.data.train;
        let compare = || self.fitted.own_fidelity(train, resolved.settings.seed());
        (resolved.is_generative() && has_ended && train.dims()[0] > 1)
            .then(compare)
            .transpose()
    }

    /// If the run diverged, the error that says so and what to try.
    pub fn divergence(&self) -> Option<Error> {
        let stage = Some(self.last_stage()).filter(|stage| stage.stop == Stop::Diverged)?;
        let epoch = stage.history.len() + 1;
        Some(match &self.kind {
            Kind::Rbm { resolved, .. } => {
                let has_gaussians = self.data.train.layer().has(Units::Gaussian);
                Error::Diverged {
                    epoch,
                    has_uncentered_gaussians: has_gaussians && !resolved.settings.centered(),
                }
            }
            Kind::Stack => Error::Within {
                place: Place::Layer(self.stages.len()),
                cause: Box::new(Error::Diverged {
                    epoch,
                    has_uncentered_gaussians: false,
                }),
            },
            Kind::Network(_) => Error::NetworkDiverged { epoch },
        })
    }
}
