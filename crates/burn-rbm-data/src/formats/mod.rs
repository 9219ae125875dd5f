//! File formats, recognised by their contents.

mod array;
mod compression;
mod element;
mod idx;
mod npy;
mod npz;
mod registry;
mod roles;
mod table;
mod unsupported;

use registry::Format;
pub(crate) use registry::{Input, dataset, labels};

/// Tried in order. Tables have no magic number, so they come last.
const FORMATS: &[Format] = &[idx::FORMAT, npy::FORMAT, npz::FORMAT, table::FORMAT];
