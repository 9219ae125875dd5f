//! The log-likelihood, and the partition function `Z` that stands in its way.

mod annealing;
mod digits;
mod enumeration;
mod figures;
mod held;
mod integration;
mod pseudo;
mod statistics;
mod temperatures;
#[cfg(test)]
mod tests;
mod tracking;

pub(crate) use annealing::{Path, start_rows};
pub(crate) use enumeration::{Cost, exact_log_z};
pub use figures::{Annealing, GapFigures, Likelihood};
pub(crate) use held::{Budget, Held, rows_with_gaps};
pub use pseudo::PseudoLikelihood;
pub(crate) use statistics::{log_mean_exp, mean};
pub(crate) use tracking::Tracker;
