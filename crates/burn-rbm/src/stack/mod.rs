//! Stacks of RBMs.

mod conversion;
mod dbn;
mod init;
mod pretraining;
#[cfg(test)]
mod tests;

pub use dbn::Dbn;
pub use init::DbnConfig;
