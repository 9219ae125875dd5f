//! Writing results. A file appears whole or not at all.

mod filled;
mod labels;
mod npy;
mod npz;
pub(crate) mod parquet;
mod parquet_rows;
mod rows;

pub use filled::write_filled;
pub use labels::write_labels;
pub use npz::write_npz;
pub(crate) use parquet_rows::id_rows_as_parquet;
pub use rows::RowWriter;
