//! The parts of a training run.

mod advice;
mod classes;
mod ending;
mod first_model;
mod first_network;
mod folder;
mod history;
mod journal;
mod past;
mod progress;
mod setup;
mod stacking;
mod summary;
mod training;
mod trials;
mod verdict;

pub(crate) use classes::{ClassErrors, Classes};
pub(crate) use ending::{Length, by_split, kept, require_finished, shape};
pub(crate) use first_network::first_network;
pub(crate) use folder::Folder;
pub(crate) use history::Stage;
pub(crate) use journal::{CHECKPOINT_PERIOD, Journal, Trade};
pub(crate) use past::{Past, Resume};
pub(crate) use progress::Watcher;
pub(crate) use setup::Setup;
pub(crate) use stacking::Stacking;
pub(crate) use summary::Summary;
pub(crate) use training::Training;
use training::watched_trainer;
pub(crate) use verdict::Flaw;

use burn_rbm::Measure;

/// A measure's name in JSON and CSV, and for people.
fn measure_names(measure: Measure) -> (&'static str, &'static str) {
    match measure {
        Measure::SquaredError => ("squared_error", "squared reconstruction error (a row)"),
        Measure::LogLikelihood => ("log_likelihood", "log-likelihood (nats a row)"),
        Measure::ClassLogLikelihood => ("class_log_likelihood", "ln p(y | x) (nats a row)"),
        Measure::ClassError => ("class_error", "classification error (share of the rows)"),
        _ => ("cross_entropy", "reconstruction cross-entropy (nats a row)"),
    }
}
