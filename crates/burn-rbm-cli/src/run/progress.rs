//! Watching a run: its progress, and whether it is to stop.

use std::ops::ControlFlow;

use anyhow::Result;
use burn_rbm::{Checkpoint, Epoch, Measure, Progress};
use indicatif::ProgressBar;

use super::measure_names;
use crate::console::Console;
use crate::interrupt::Interrupt;

/// A bar on a terminal, and a line an epoch anywhere else.
pub(crate) struct Watcher {
    bar: Option<ProgressBar>,
    console: Console,
    epochs: usize,
    measure: Measure,
    interrupt: Interrupt,
}

impl Watcher {
    pub(crate) fn start(epochs: usize, measure: Measure, console: Console) -> Result<Self> {
        Ok(Self {
            bar: console.bar()?,
            console,
            epochs,
            measure,
            interrupt: Interrupt::watch(),
        })
    }

    pub(crate) fn resume(&self, checkpoint: &Checkpoint) {
        (self.console).progress(format_args!("resuming after {} steps", checkpoint.steps()));
    }

    pub(crate) fn report(&self, progress: Progress<'_>) -> ControlFlow<()> {
        match (progress, &self.bar) {
            (Progress::Step { done, total, .. }, Some(bar)) => {
                let is_first = bar.length().is_none();
                bar.set_position(done);
                if is_first {
                    bar.set_length(total);
                    bar.reset_eta();
                }
            }
            (Progress::Epoch(epoch), Some(bar)) => bar.set_message(self.describe(epoch)),
            (Progress::Epoch(epoch), None) => self.console.progress(self.describe(epoch)),
            _ => {}
        }
        match self.interrupt.has_come() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }

    fn describe(&self, epoch: &Epoch) -> String {
        let name = measure_names(self.measure).0.replace('_', " ");
        let digits = if self.measure == Measure::ClassError {
            4
        } else {
            2
        };
        let validation = epoch
            .validation
            .map(|value| format!(", validation {value:.digits$}"));
        format!(
            "epoch {}/{}: {name} {:.digits$}{}",
            epoch.number,
            self.epochs,
            epoch.train,
            validation.unwrap_or_default()
        )
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}
