//! Parquet: a table whose columns have types and nulls of their own.

mod calendar;
mod column;
mod damage;
mod filling;
mod frame;
mod kind;
mod pages;
mod pandas;
mod physical;
mod source;

use std::collections::HashMap;

use super::{Format, Input, table};
use crate::error::Parsed;
use crate::options::Delimiting;
use crate::{Dataset, Header, Orientation, ReadOptions};
use source::Source;

pub(super) const FORMAT: Format = Format {
    name: "Parquet",
    has_named_arrays: false,
    recognises: |input| source::is_one(input.bytes),
    header: None,
    dataset: |input| match input.options.orientation {
        Orientation::RowPerExample => frame::dataset(&open(input)?, input.options),
        Orientation::ColumnPerExample => transposed(input),
    },
    labels: |input| frame::labels(&open(input)?, input.options),
};

fn open(input: Input) -> Parsed<Source> {
    Source::open(input.bytes.to_vec().into())
}

/// Its header and its rows, with commas between the cells.
pub(super) fn text(input: Input) -> Parsed<String> {
    filling::text(&open(input)?, HashMap::new())
}

/// A row of the file has no type of its own, so it gets one as a column of text does.
fn transposed(input: Input) -> Parsed<Dataset> {
    let options = ReadOptions {
        delimiting: Delimiting::Commas,
        header: Header::Present,
        ..input.options.clone()
    };
    table::dataset(&text(input)?, &options)
}
