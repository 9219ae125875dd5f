//! What a format provides.

use super::array::Header;
use crate::error::Parsed;
use crate::{Dataset, Labels, ReadOptions};

#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub(crate) bytes: &'a [u8],
    /// The part after the colon in `file.npz:array`.
    pub(crate) array: Option<&'a str>,
    pub(crate) options: &'a ReadOptions,
}

/// From the start of a file to its header and what follows that.
type SplitHeader = fn(&[u8]) -> Parsed<(Header, &[u8])>;

pub(super) struct Format {
    pub(super) name: &'static str,
    pub(super) has_named_arrays: bool,
    pub(super) recognises: fn(Input) -> bool,
    /// For a file that is one array, whose rows can then be converted as they are read.
    pub(super) header: Option<SplitHeader>,
    pub(super) dataset: fn(Input) -> Parsed<Dataset>,
    pub(super) labels: fn(Input) -> Parsed<Labels>,
}
