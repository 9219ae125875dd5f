//! The restricted Boltzmann machine: two layers, and the weights between them.

mod confinement;
mod features;
mod formulas;
mod gauge;
mod init;
mod ladder;
mod max_norm;
mod parameters;
mod queries;
mod rbm;
mod real_values;
mod sweeper;
#[cfg(test)]
mod tests;
mod unit_types;

pub(crate) use features::Compute;
pub use features::Features;
pub(crate) use formulas::Machine;
pub use gauge::Gauge;
pub(crate) use gauge::ZeroSum;
pub use init::RbmConfig;
pub(crate) use init::require_weights;
pub(crate) use ladder::Ladder;
pub(crate) use max_norm::require_max_norm;
pub(crate) use parameters::Parameters;
pub(crate) use queries::accept;
pub use rbm::Rbm;
pub(crate) use sweeper::Sweeper;
