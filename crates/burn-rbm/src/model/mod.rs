//! The restricted Boltzmann machine.

mod any;
mod base_rates;
mod check;
mod conditional;
mod features;
mod init;
mod machine;
mod outputs;
mod rbm;
#[cfg(test)]
mod tests;
mod units;

pub use any::Model;
pub use base_rates::BaseRates;
pub(crate) use check::Values;
pub use features::Features;
pub use init::RbmConfig;
pub(crate) use init::require_weights;
pub(crate) use machine::{Machine, Parameters};
pub use outputs::Output;
pub(crate) use outputs::Prepared;
pub use rbm::Rbm;
pub use units::{Units, VisibleLayer};
