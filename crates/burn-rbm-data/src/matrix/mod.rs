//! A matrix of examples, in the smallest storage that holds its values exactly.

mod bits;
mod builder;
mod dense;
mod scattered;
mod summary;

pub(crate) use builder::{MatrixBuilder, as_byte};
pub use dense::Matrix;
pub(crate) use scattered::{Depth, ScatteredBuilder};
pub use summary::Summary;
