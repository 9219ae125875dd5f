//! Finding how many epochs suit a run that has no validation data.
//!
//! The training loss cannot tell, since it goes on falling while a network learns its noise.

use std::ops::ControlFlow;

use super::run::Task;
use super::{FineTunerConfig, holdout};
use crate::network::Network;
use crate::training::Trial;
use crate::{Examples, Labelled, Model, Progress, Result, Stop, Trained};

/// Trains the first `network` on most of the rows, until it has converged on the others.
pub(super) fn run<N: Network + Clone + Into<Model>>(
    config: FineTunerConfig,
    network: N,
    task: Task<'_>,
    callback: &mut dyn FnMut(Progress<'_>) -> ControlFlow<()>,
) -> Result<Trial> {
    let trained = match task {
        Task::Classes { data, .. } => {
            let Some([kept, held]) = holdout::split_by_class(data, config.seed) else {
                return Ok(Trial::Impossible);
            };
            let [held_classes, kept_classes] = [&held, &kept].map(|part| part.among(data.classes));
            let data = Labelled::new(&kept, &kept_classes)?;
            let validation = Some(Labelled::new(&held, &held_classes)?);
            tune(
                &config,
                network,
                Task::Classes { data, validation },
                callback,
            )?
        }
        Task::Inputs { data, .. } => {
            let Some([kept, held]) = holdout::split(data, config.seed) else {
                return Ok(Trial::Impossible);
            };
            let data = &kept;
            let validation = Some(&held as &dyn Examples);
            tune(
                &config,
                network,
                Task::Inputs { data, validation },
                callback,
            )?
        }
        // A regressor has its trial before the run.
        Task::Quantities { .. } => return Ok(Trial::Impossible),
    };
    Ok(match trained.stop() {
        Stop::Interrupted => Trial::Interrupted,
        _ => Trial::Epochs(trained.model_epoch()),
    })
}

/// A run of which the `callback` hears only the steps.
pub(super) fn tune<N: Network + Clone + Into<Model>>(
    config: &FineTunerConfig,
    network: N,
    task: Task<'_>,
    callback: &mut dyn FnMut(Progress<'_>) -> ControlFlow<()>,
) -> Result<Trained<N>> {
    let _ = callback(Progress::Trial);
    let tuner = config.init()?.keeping_last_good();
    let tuner = tuner.with_callback(|progress| match progress {
        Progress::Step { .. } | Progress::CutShort { .. } => callback(progress),
        _ => ControlFlow::Continue(()),
    });
    tuner.tune(network, task)
}
