//! Showing what the work has to tell, and stopping it at a signal.

use std::ops::ControlFlow;

use burn_rbm::Progress;
use burn_rbm_workflow::{
    Derived, Line, Meter, Narrator, Note, Observer, Start, Warning, Watch, Work,
};
use indicatif::{ProgressBar, ProgressFinish};

use crate::console::Console;
use crate::interrupt;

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
        self.progress(&start);
        if let Some(steps) = start.resumed_steps {
            self.progress(format_args!("resuming after {steps} steps"));
        }
        let mut watcher = Watcher {
            bar: self.bar(),
            console: *self,
            narrator: Narrator::new(start),
        };
        Box::new(move |progress| watcher.report(progress))
    }
}

/// A bar on a terminal, and a line an epoch anywhere else.
struct Watcher {
    bar: Option<ProgressBar>,
    console: Console,
    narrator: Narrator,
}

impl Watcher {
    fn report(&mut self, progress: Progress<'_>) -> ControlFlow<()> {
        if let (Progress::Step { done, total, .. }, Some(bar)) = (progress, &self.bar) {
            let is_new_plan = bar.length() != Some(total);
            bar.set_position(done);
            if is_new_plan {
                bar.set_length(total);
                bar.reset_eta();
            }
        }
        match (self.narrator.tell(progress), &self.bar) {
            (None, _) => {}
            (Some(Line::Epoch(text)), Some(bar)) => bar.set_message(text),
            (Some(Line::Epoch(text) | Line::Progress(text)), _) => {
                self.say(|console| console.progress(text))
            }
            (Some(Line::Note(text)), _) => self.say(|console| console.note(text)),
            (Some(Line::Warning(text)), _) => self.say(|console| console.warn(text)),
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
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}
