//! The restricted Boltzmann machine.

mod features;
mod init;
mod machine;
mod rbm;
#[cfg(test)]
mod tests;
mod units;

pub use features::Features;
pub use init::RbmConfig;
pub(crate) use machine::{Machine, Parameters};
pub use rbm::Rbm;
pub use units::Units;
