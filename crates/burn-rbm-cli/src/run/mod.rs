//! The parts of a training run.

mod folder;
mod progress;
mod setup;
mod summary;

pub(crate) use folder::Folder;
pub(crate) use progress::Watcher;
pub(crate) use setup::Setup;
pub(crate) use summary::Summary;

use burn_rbm::Measure;

/// A measure's name in JSON and CSV, and for people.
fn measure_names(measure: Measure) -> (&'static str, &'static str) {
    match measure {
        Measure::SquaredError => ("squared_error", "squared reconstruction error (a row)"),
        _ => ("cross_entropy", "reconstruction cross-entropy (nats a row)"),
    }
}
