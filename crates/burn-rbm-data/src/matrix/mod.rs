//! A matrix of examples, in a small storage that holds its values exactly.

mod bits;
mod builder;
mod bytes;
mod layout;
mod operations;
mod row;
mod sparse;
mod storage;
mod summary;

pub(crate) use builder::MatrixBuilder;
pub(crate) use bytes::as_byte;
pub use operations::Matrix;
pub(crate) use sparse::Entry;
pub use summary::Summary;
