//! File formats, recognised by their contents.

mod array;
mod axes;
mod coding;
mod compression;
mod element;
mod entries;
mod excel;
mod grid;
mod gzip;
mod idx;
mod mat;
mod matrix_market;
mod npy;
mod npz;
mod numbers;
mod registry;
mod roles;
mod safetensors;
mod scipy;
mod stream;
mod svmlight;
mod table;
mod text;
mod unsupported;
mod zipped;

pub(crate) use grid::with_categories;
use registry::Format;
pub(crate) use registry::{Input, dataset, labels};
pub(crate) use roles::Roles;
pub(crate) use stream::streamed;
pub(crate) use table::TableText;

/// Tried in order. Tables have no magic number, so they come last.
const FORMATS: &[Format] = &[
    safetensors::FORMAT,
    idx::FORMAT,
    npy::FORMAT,
    excel::FORMAT,
    npz::FORMAT,
    mat::FORMAT,
    matrix_market::FORMAT,
    svmlight::FORMAT,
    table::FORMAT,
];
