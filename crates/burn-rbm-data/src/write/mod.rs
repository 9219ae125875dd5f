//! Writing results. A file appears whole or not at all.

mod atomic;
mod filled;
mod labels;
mod npy;
mod npz;
mod rows;
pub(crate) mod spreadsheet;

pub use atomic::{create_folder, prepare_output, write_atomically};
pub use filled::write_filled;
pub use labels::write_labels;
pub use npz::write_npz;
pub use rows::RowWriter;
pub use spreadsheet::field as csv_field;
