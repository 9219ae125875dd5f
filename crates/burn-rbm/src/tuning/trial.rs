//! Finding how many epochs suit a run that has no validation data.
//!
//! The training loss cannot tell, since it goes on falling while a network learns its noise.

use std::ops::ControlFlow;

use super::run::Task;
use super::{FineTunerConfig, holdout};
use crate::network::Network;
use crate::training::Trial;
use crate::{Examples, Labelled, Model, Progress, Result, Stop};

/// Trains the first `network` on most of the rows, until it has converged on the others.
pub(super) fn run<N: Network + Clone + Into<Model>>(
    config: FineTunerConfig,
    network: N,
    task: Task<'_>,
    callback: &mut dyn FnMut(Progress<'_>) -> ControlFlow<()>,
) -> Result<Trial> {
    let Some([kept, held]) = holdout::split(task.inputs(), config.seed) else {
        return Ok(Trial::Impossible);
    };
    let _ = callback(Progress::Trial);
    let tuner = config
        .init()?
        .keeping_last_good()
        .with_callback(|progress| match progress {
            Progress::Step { .. } | Progress::CutShort { .. } => callback(progress),
            _ => ControlFlow::Continue(()),
        });
    let trained = match task {
        Task::Classes { data, .. } => {
            let [held_classes, kept_classes] = [&held, &kept].map(|part| part.among(data.classes));
            let data = Labelled::new(&kept, &kept_classes)?;
            let validation = Some(Labelled::new(&held, &held_classes)?);
            tuner.tune(network, Task::Classes { data, validation })?
        }
        Task::Inputs { .. } => {
            let data = &kept;
            let validation = Some(&held as &dyn Examples);
            tuner.tune(network, Task::Inputs { data, validation })?
        }
    };
    Ok(match trained.stop() {
        Stop::Interrupted => Trial::Interrupted,
        _ => Trial::Epochs(trained.model_epoch()),
    })
}
