//! Files to matrices and back, for `burn-rbm`. This crate knows nothing of burn.
//!
//! [`read()`] takes IDX, NPY, NPZ (SciPy's sparse ones too), MAT, Matrix Market, svmlight, Parquet,
//! XLSX, FASTA and text tables, compressed or not, and named sets such as `mnist:train`. [`RowWriter`], [`write_labels`]
//! and [`write_npz`] write results atomically. [`patches`] turns pictures into rows.
//! An NPY or IDX file that is too large for memory [stays on the disk](ReadOptions::with_memory_limit).
//! Arrays and frames that another library [holds](Held) are read as their files would be.
//!
//! ```
//! use burn_rbm_data::{ReadOptions, read_bytes};
//!
//! let table = b"fur,wings,animal\n1,0,cat\n0,1,owl\n";
//! let options = ReadOptions::default().with_label_column("animal");
//! let animals = read_bytes("animals.csv", table, &options)?;
//! assert_eq!(animals.matrix().to_vec(), [1.0, 0.0, 0.0, 1.0]);
//! assert_eq!(animals.labels().and_then(|labels| labels.get(1)), Some("owl"));
//! # Ok::<(), burn_rbm_data::Error>(())
//! ```

mod atomic;
mod categorical;
mod codes;
mod columns;
mod conventions;
mod dataset;
mod encoding;
mod error;
mod file;
mod form;
mod formats;
mod gaps;
mod hint;
mod ids;
mod labels;
mod limits;
mod matrix;
mod message;
mod named;
mod options;
mod outliers;
pub mod patches;
mod rating_list;
mod ratings;
mod read;
mod readers;
mod roles;
pub mod sequences;
mod source;
mod spelling;
mod spreadsheet;
mod store;
mod target;
mod weights;
mod write;

pub use atomic::{create_folder, prepare_output, write_atomically};
pub use categorical::{Categorical, KnownColumn, UnseenLevels};
pub use conventions::{Header, IndexBase, Orientation};
pub use dataset::{Dataset, PixelOrder};
pub use encoding::Encoding;
pub use error::{Error, Result};
pub use formats::{Buffer, FrameColumn, Held, Order, answers_like, rating_columns};
pub use hint::Hint;
pub use ids::Ids;
pub use labels::Labels;
pub use matrix::{Matrix, Summary};
pub use message::Message;
pub use named::Split;
pub use options::ReadOptions;
pub use rating_list::{Listing, RatingList};
pub use ratings::{read_rating_bytes, read_ratings, write_id_rows};
pub use read::{read, read_bytes, read_label_bytes, read_labels, read_weight_bytes, read_weights};
pub use readers::Readers;
pub use source::Source;
pub use spreadsheet::field as csv_field;
pub use store::Store;
pub use target::Target;
pub use write::{RowWriter, write_filled, write_labels, write_npz};
