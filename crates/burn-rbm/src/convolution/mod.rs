//! The convolutional RBM of Lee, Grosse, Ranganath and Ng (2009).
//!
//! A convolution is written as a product: each place of the filters becomes a row, which holds the
//! patch of the picture there. The places of one pooling block are consecutive rows.

mod formulas;
mod geometry;
mod init;
mod rbm;
#[cfg(test)]
mod tests;

pub(crate) use formulas::{ConvMachine, Phase};
pub(crate) use geometry::Cuts;
pub use geometry::{ChannelOrder, PictureShape, Window};
pub use init::ConvRbmConfig;
pub use rbm::ConvRbm;
