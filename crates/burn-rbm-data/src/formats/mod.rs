//! File formats, recognised by their contents.

mod array;
mod axes;
mod coding;
mod compression;
mod decoder;
mod element;
mod entries;
mod excel;
mod fasta;
mod format;
mod grid;
mod gzip;
mod held;
mod idx;
mod large;
mod mat;
mod matrix_market;
mod npy;
mod npz;
mod numbers;
mod parquet;
mod ratings;
mod registry;
mod safetensors;
mod scipy;
mod stream;
mod svmlight;
mod table;
mod text;
mod typed;
mod unsupported;
mod variants;
mod zipped;

pub use axes::Order;
use format::Format;
pub(crate) use format::Input;
pub(crate) use grid::with_categories;
pub use held::{Buffer, FrameColumn, Held};
pub(crate) use large::left_on_disk;
pub(crate) use ratings::rating_list;
pub(crate) use registry::{dataset, labels};
pub(crate) use stream::streamed;
pub use table::{answers_like, rating_columns};

/// Tried in order. Tables have no magic number, so they come last.
const FORMATS: &[Format] = &[
    safetensors::FORMAT,
    idx::FORMAT,
    npy::FORMAT,
    parquet::FORMAT,
    excel::FORMAT,
    npz::FORMAT,
    mat::FORMAT,
    matrix_market::FORMAT,
    fasta::FORMAT,
    svmlight::FORMAT,
    table::FORMAT,
];
