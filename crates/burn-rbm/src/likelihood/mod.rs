//! The log-likelihood, and the partition function `Z` that stands in its way.

mod annealing;
mod enumeration;
mod estimator;
mod figures;
mod ladder;
mod pseudo;
mod statistics;
#[cfg(test)]
mod tests;
mod tracking;

pub use estimator::{LikelihoodConfig, LikelihoodEstimator, LikelihoodMethod};
pub use figures::{Annealing, Likelihood};
pub use pseudo::PseudoLikelihood;
pub(crate) use statistics::log_sum_exp;
pub(crate) use tracking::Tracker;
