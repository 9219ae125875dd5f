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
    first_epochs: usize,
    measure: Measure,
    interrupt: Interrupt,
}

impl Watcher {
    pub(crate) fn start(epochs: usize, measure: Measure, console: Console) -> Result<Self> {
        Ok(Self {
            bar: console.bar()?,
            console,
            epochs,
            first_epochs: epochs,
            measure,
            interrupt: Interrupt::watch(),
        })
    }

    pub(crate) fn resume(&self, checkpoint: &Checkpoint) {
        (self.console).progress(format_args!("resuming after {} steps", checkpoint.steps()));
    }

    pub(crate) fn report(&mut self, progress: Progress<'_>) -> ControlFlow<()> {
        match (progress, &self.bar) {
            (Progress::Step { done, total, .. }, Some(bar)) => {
                let is_new_plan = bar.length() != Some(total);
                bar.set_position(done);
                if is_new_plan {
                    bar.set_length(total);
                    bar.reset_eta();
                }
            }
            (Progress::Epoch(epoch), Some(bar)) => bar.set_message(self.describe(epoch)),
            (Progress::Epoch(epoch), None) => self.console.progress(self.describe(epoch)),
            (Progress::Restarted { learning_rate, .. }, _) => {
                self.epochs = self.first_epochs;
                self.say(|console| {
                    console.note(format_args!(
                        "training has diverged, and starts again with --learning-rate {learning_rate}"
                    ))
                });
            }
            (Progress::Extended { epochs, .. }, _) => {
                self.epochs = epochs;
                self.say(|console| {
                    console.progress(format_args!(
                        "not yet converged; going on to epoch {epochs}"
                    ))
                });
            }
            (Progress::Trial, _) => self.say(|console| {
                console.progress("finding the number of epochs by a trial on a part of the rows")
            }),
            (Progress::CutShort { epochs, .. }, _) => self.say(|console| {
                console.warn(format_args!(
                    "the network has not converged in {epochs} epochs; --epochs gives it more"
                ))
            }),
            _ => {}
        }
        match self.interrupt.has_come() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }

    /// Prints above the bar.
    fn say(&self, print: impl FnOnce(Console)) {
        match &self.bar {
            Some(bar) => bar.suspend(|| print(self.console)),
            None => print(self.console),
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
