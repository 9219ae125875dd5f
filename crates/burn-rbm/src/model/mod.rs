//! The restricted Boltzmann machine.

mod any;
mod base_rates;
mod check;
mod conditional;
mod features;
mod gaussians;
mod init;
mod machine;
mod moments;
mod outputs;
mod parameters;
mod queries;
mod rbm;
mod real_values;
mod standardization;
#[cfg(test)]
mod tests;
mod units;

pub use any::Model;
pub use base_rates::BaseRates;
pub(crate) use check::Values;
pub(crate) use conditional::Conditional;
pub use features::Features;
pub(crate) use gaussians::{Gaussians, Scaling};
pub use init::RbmConfig;
pub(crate) use init::require_weights;
pub(crate) use machine::Machine;
pub(crate) use moments::constant_columns;
pub use outputs::Output;
pub(crate) use outputs::{Compute, Prepared};
pub(crate) use parameters::Parameters;
pub(crate) use queries::accept;
pub use rbm::Rbm;
pub(crate) use rbm::replace;
pub use standardization::Standardization;
pub use units::{Units, VisibleLayer};
