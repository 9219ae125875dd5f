//! The observer that passes what the work says on to Python's thread, and stops the work.

use std::ops::ControlFlow;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use burn_rbm::Progress;
use burn_rbm_workflow::{
    Derived, Line, Meter, Narrator, Note, Observer, Start, Warning, Watch, Work,
};

/// A run of more epochs shows only some of them.
const MOST_EPOCH_LINES: usize = 100;
/// Other work says this often how far it is.
const METER_PERIOD: Duration = Duration::from_secs(5);

pub(crate) enum Event {
    Line(Line),
    Done,
}

#[derive(Clone)]
pub(crate) struct Relay {
    events: Sender<Event>,
    is_cancelled: Arc<AtomicBool>,
}

/// What cancelled work unwinds with.
struct Cancelled;

impl Relay {
    pub(crate) fn new(events: Sender<Event>) -> Self {
        Self {
            events,
            is_cancelled: Arc::default(),
        }
    }

    pub(crate) fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// Ends work that nobody waits for any more. Nothing of it is kept, so it need not wind up.
    pub(crate) fn stop_if_cancelled(&self) {
        if self.is_cancelled.load(Ordering::Relaxed) {
            resume_unwind(Box::new(Cancelled));
        }
    }

    pub(crate) fn send(&self, event: Event) {
        // The receiver has gone only if the work is cancelled.
        let _ = self.events.send(event);
    }

    fn say(&self, line: Line) {
        self.stop_if_cancelled();
        self.send(Event::Line(line));
    }
}

impl Observer for Relay {
    fn note(&self, note: Note) {
        self.say(Line::Note(note.to_string()));
    }

    fn warn(&self, warning: Warning) {
        self.say(Line::Warning(warning.to_string()));
    }

    fn derive(&self, settings: &[Derived]) {
        let settings = Vec::from_iter(settings.iter().map(Derived::to_string)).join(", ");
        self.say(Line::Progress(format!("from the data: {settings}")));
    }

    fn meter(&self, work: Work) -> Meter {
        self.say(Line::Progress(work.to_string()));
        let relay = self.clone();
        let mut last_line = Instant::now();
        Box::new(move |done| {
            relay.stop_if_cancelled();
            if last_line.elapsed() >= METER_PERIOD {
                last_line = Instant::now();
                relay.say(Line::Progress(format!("{work}: {:.0}%", 100.0 * done)));
            }
        })
    }

    fn watch(&self, start: Start) -> Watch {
        self.say(Line::Progress(start.to_string()));
        let relay = self.clone();
        let epochs = start.epochs;
        let stride = epochs.div_ceil(MOST_EPOCH_LINES).max(1);
        let mut narrator = Narrator::new(start);
        Box::new(move |progress| {
            relay.stop_if_cancelled();
            let is_skipped = matches!(progress, Progress::Epoch(epoch) if epoch.number % stride != epochs % stride);
            if let Some(line) = narrator.tell(progress).filter(|_| !is_skipped) {
                relay.say(line);
            }
            ControlFlow::Continue(())
        })
    }
}
