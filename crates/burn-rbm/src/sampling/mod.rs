//! Drawing from a model: whole rows, or the gaps in given ones.

mod base;
mod bridge;
mod clamp;
mod ensemble;
mod imputation;
mod rungs;
mod simulator;
#[cfg(test)]
mod tests;

pub(crate) use bridge::Bridge;
pub(crate) use clamp::Clamp;
pub(crate) use ensemble::Ensemble;
pub use imputation::Fill;
pub(crate) use rungs::require_temperatures;
pub use simulator::{Samples, Simulator, SimulatorConfig};
