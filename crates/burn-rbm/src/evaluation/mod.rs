//! Measuring a model of any kind.

mod figures;
mod gain;
mod likelihood;
mod spreads;
#[cfg(test)]
mod tests;

pub use likelihood::{LikelihoodConfig, LikelihoodEstimator, LikelihoodMethod};
