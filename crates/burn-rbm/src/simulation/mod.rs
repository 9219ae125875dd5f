//! Drawing from a model of any kind: whole rows, or the gaps in given ones.

mod imputation;
mod ladder;
mod simulator;
#[cfg(test)]
mod tests;

pub use imputation::Fill;
pub use simulator::{Samples, Simulator, SimulatorConfig};
