//! A linear model of classes or of a quantity, the usual judge of learned features.

mod classifier;
mod components;
mod objective;
mod ridge;
mod search;
#[cfg(test)]
mod tests;

pub use classifier::LinearProbe;
pub use components::PrincipalComponents;
pub use ridge::{Measured, RidgeProbe};
pub use search::LinearProbeConfig;
