//! Finding how many epochs suit a run that has no validation data.
//!
//! The training loss cannot tell, since it goes on falling while a network learns its noise.

use std::ops::ControlFlow;

use burn::Tensor;
use burn::tensor::Device;

use super::run::Task;
use super::{FineTunerConfig, Network};
use crate::examples::{Joint, fetch, require_order};
use crate::training::Trial;
use crate::{Error, Examples, Generator, Labelled, Model, Progress, Result, Stop};

/// One row in so many is held out.
const PARTS: usize = 5;
const FEWEST_ROWS: usize = 50;

/// Trains the first `network` on most of the rows, until it has converged on the others.
pub(super) fn run<N: Network + Clone + Into<Model>>(
    config: FineTunerConfig,
    network: N,
    task: Task<'_>,
    callback: &mut dyn FnMut(Progress<'_>) -> ControlFlow<()>,
) -> Result<Trial> {
    let data = task.inputs();
    let [rows, width] = data.dims();
    if rows < FEWEST_ROWS || require_order(data).is_err() {
        return Ok(Trial::Impossible);
    }
    let _ = callback(Progress::Trial);
    let order = Generator::new(config.seed).permutation(rows);
    let (held, kept) = order.split_at(rows / PARTS);
    let [held, kept] = [held, kept].map(|rows| Part { data, rows });
    let tuner = config.init()?.with_callback(|progress| match progress {
        Progress::Step { .. } | Progress::CutShort { .. } => callback(progress),
        _ => ControlFlow::Continue(()),
    });
    let outcome = match task {
        Task::Classes { data, .. } => {
            let [held_classes, kept_classes] = [held, kept].map(|part| part.of(data.classes));
            let data = Labelled::new(&kept, &kept_classes)?;
            let validation = Some(Labelled::new(&held, &held_classes)?);
            let classes = network.clone().into().classes().unwrap_or_default();
            let rows = Joint::new(data, width, classes)?;
            tuner.run(network, &rows, Task::Classes { data, validation })
        }
        Task::Inputs { .. } => {
            let data = &kept;
            let validation = Some(&held as &dyn Examples);
            tuner.run(network, data, Task::Inputs { data, validation })
        }
    };
    match outcome {
        Ok(trained) if trained.stop() == Stop::Interrupted => Ok(Trial::Interrupted),
        Ok(trained) => Ok(Trial::Epochs(trained.model_epoch())),
        Err(Error::Diverged { last_good, .. }) => Ok(Trial::Epochs(last_good.model_epoch())),
        Err(error) => Err(error),
    }
}

/// Some rows of a data set.
#[derive(Clone, Copy)]
struct Part<'a> {
    data: &'a dyn Examples,
    rows: &'a [usize],
}

impl Part<'_> {
    /// Its own among the `entries`, of which the whole data set has one a row.
    fn of(self, entries: &[usize]) -> Vec<usize> {
        self.rows.iter().map(|&row| entries[row]).collect()
    }
}

impl Examples for Part<'_> {
    fn dims(&self) -> [usize; 2] {
        [self.rows.len(), self.data.dims()[1]]
    }

    fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
        let rows = Vec::from_iter(rows.iter().map(|&row| self.rows[row]));
        fetch(self.data, &rows, device)
    }

    fn is_fixed(&self) -> bool {
        self.data.is_fixed()
    }
}
