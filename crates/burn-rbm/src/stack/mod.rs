//! Stacks of RBMs.

mod conversion;
mod convolutional;
mod dbn;
mod init;
mod pretraining;
#[cfg(test)]
mod tests;

pub use convolutional::ConvStack;
pub use dbn::Dbn;
pub use init::DbnConfig;
