//! File formats, recognised by their contents.

mod array;
mod axes;
mod coding;
mod compression;
mod element;
mod grid;
mod idx;
mod mat;
mod npy;
mod npz;
mod registry;
mod roles;
mod table;
mod unsupported;

pub(crate) use grid::with_categories;
use registry::Format;
pub(crate) use registry::{Input, dataset, labels};

/// Tried in order. Tables have no magic number, so they come last.
const FORMATS: &[Format] = &[
    idx::FORMAT,
    npy::FORMAT,
    npz::FORMAT,
    mat::FORMAT,
    table::FORMAT,
];
