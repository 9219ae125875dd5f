//! A matrix of examples, in the smallest storage that holds its values exactly.

mod bits;
mod builder;
mod dense;
mod summary;

pub(crate) use builder::{MatrixBuilder, as_byte};
pub use dense::Matrix;
pub use summary::Summary;
