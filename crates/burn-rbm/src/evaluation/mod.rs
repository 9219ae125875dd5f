//! Measuring a model of any kind.

mod figures;
mod gain;
mod likelihood;
mod spreads;

pub use likelihood::{LikelihoodConfig, LikelihoodEstimator, LikelihoodMethod};
