//! A linear classifier, the usual judge of learned features.

mod classifier;
mod objective;
mod search;
#[cfg(test)]
mod tests;

pub use classifier::{Labelled, LinearProbe};
pub use search::LinearProbeConfig;
