//! The progress bar, and Ctrl-C.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use burn_rbm::{Checkpoint, Epoch, Measure, Progress};
use indicatif::ProgressBar;

use super::measure_names;
use crate::console::Console;

/// While this is set, Ctrl-C clears it and training winds up. At any other time Ctrl-C exits.
static TRAINING: AtomicBool = AtomicBool::new(false);

/// A bar on a terminal, and a line an epoch anywhere else.
pub(crate) struct Watcher {
    bar: Option<ProgressBar>,
    console: Console,
    epochs: usize,
    measure: Measure,
}

impl Watcher {
    pub(crate) fn start(epochs: usize, measure: Measure, console: Console) -> Result<Self> {
        TRAINING.store(true, Ordering::Relaxed);
        // Without the handler, Ctrl-C ends the process as usual; that is no reason not to train.
        let _ = ctrlc::set_handler(|| {
            if !TRAINING.swap(false, Ordering::Relaxed) {
                std::process::exit(1);
            }
        });
        Ok(Self {
            bar: console.bar()?,
            console,
            epochs,
            measure,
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
        if TRAINING.load(Ordering::Relaxed) {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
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
        TRAINING.store(false, Ordering::Relaxed);
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}
