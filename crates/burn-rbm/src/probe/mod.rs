//! A linear classifier, the usual judge of learned features.

mod classifier;
mod objective;
mod search;
#[cfg(test)]
mod tests;

pub use classifier::LinearProbe;
pub(crate) use classifier::highest;
pub use search::LinearProbeConfig;
