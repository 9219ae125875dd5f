//! Showing what the work has to tell, and stopping it at a signal.

use std::ops::ControlFlow;

use burn_rbm::{Epoch, Measure, Objective, Progress};
use burn_rbm_workflow::{Derived, Meter, Note, Observer, Start, Subject, Warning, Watch, Work};
use indicatif::{ProgressBar, ProgressFinish};

use crate::console::Console;
use crate::interrupt;
use crate::wording::{measure_names, shape};

impl Observer for Console {
    fn note(&self, note: Note) {
        Console::note(*self, note);
    }

    fn warn(&self, warning: Warning) {
        Console::warn(*self, warning);
    }

    fn derive(&self, settings: &[Derived]) {
        let settings = Vec::from_iter(settings.iter().map(Derived::to_string));
        self.progress(format_args!("from the data: {}", settings.join(" ")));
    }

    fn meter(&self, work: Work) -> Meter {
        const LENGTH: f64 = 1000.0;
        let Some(bar) = self.bar() else {
            self.progress(work);
            return Box::new(|_| {});
        };
        let bar = bar
            .with_message(work.to_string())
            .with_finish(ProgressFinish::AndClear);
        bar.set_length(LENGTH as u64);
        Box::new(move |done| bar.set_position((done * LENGTH) as u64))
    }

    fn watch(&self, start: Start) -> Watch {
        self.progress(format_args!(
            "{}, on {}",
            announcement(&start),
            start.backend
        ));
        if let Some(steps) = start.resumed_steps {
            self.progress(format_args!("resuming after {steps} steps"));
        }
        let mut watcher = Watcher {
            bar: self.bar(),
            console: *self,
            epochs: start.epochs,
            first_epochs: start.epochs,
            measure: start.measure,
            subject: start.subject,
        };
        Box::new(move |progress| watcher.report(progress))
    }
}

fn announcement(
    Start {
        subject,
        data,
        rows,
        ..
    }: &Start,
) -> String {
    match subject {
        Subject::Rbm {
            visible,
            hidden,
            objective,
        } => {
            let classifier = match objective {
                None => "",
                Some(Objective::Generative) => "a generative classifier with ",
                Some(Objective::Discriminative) => "a discriminative classifier with ",
                Some(_) => "a hybrid classifier with ",
            };
            format!("training {classifier}{hidden} hidden units on {data} ({rows} × {visible})")
        }
        Subject::Layer {
            number,
            depth,
            visible,
            hidden,
        } => format!(
            "layer {number} of {depth}: training {hidden} hidden units on {rows} × {visible} values"
        ),
        Subject::Ratings {
            users,
            items,
            hidden,
        } => format!(
            "training {hidden} hidden units on {data} ({rows} ratings by {users} users of {items} items)"
        ),
        Subject::Network {
            sizes,
            from_scratch,
        } => {
            let origin = if *from_scratch {
                " from random weights"
            } else {
                ""
            };
            format!(
                "fine-tuning a {} network{origin} on {data} ({rows} rows)",
                shape(sizes)
            )
        }
    }
}

/// A bar on a terminal, and a line an epoch anywhere else.
struct Watcher {
    bar: Option<ProgressBar>,
    console: Console,
    epochs: usize,
    first_epochs: usize,
    measure: Measure,
    subject: Subject,
}

impl Watcher {
    fn report(&mut self, progress: Progress<'_>) -> ControlFlow<()> {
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
        match interrupt::has_come() {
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
        let (name, digits) = match (&self.subject, self.measure) {
            (Subject::Ratings { .. }, _) => ("RMSE", 4),
            (_, Measure::ClassError) => (&*name, 4),
            _ => (&*name, 2),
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
