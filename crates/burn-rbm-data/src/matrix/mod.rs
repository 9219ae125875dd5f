//! A matrix of examples, in a small storage that holds its values exactly.

mod bits;
mod builder;
mod bytes;
mod disk;
mod layout;
mod lent;
mod operations;
mod row;
mod sparse;
mod storage;
mod summary;
mod view;

pub(crate) use builder::MatrixBuilder;
pub(crate) use bytes::as_byte;
pub(crate) use disk::RowSource;
pub use operations::Matrix;
pub(crate) use sparse::Entry;
pub use summary::Summary;
