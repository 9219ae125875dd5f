//! Parquet: a table whose columns have types and nulls of their own.

mod calendar;
mod damage;
mod filling;
mod kind;
mod pages;
mod pandas;
mod physical;
mod source;

use super::{Format, Input, table, typed};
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
        Orientation::RowPerExample => dataset(input),
        Orientation::ColumnPerExample => transposed(input),
    },
    labels: |input| typed::labels(&open(input)?, input.options),
};

fn open(input: Input) -> Parsed<Source> {
    Source::open(input.bytes.to_vec().into())
}

fn dataset(input: Input) -> Parsed<Dataset> {
    let source = open(input)?;
    let mut dataset = typed::dataset(&source, input.options)?;
    if input.options.keeps_text {
        dataset.text = Some(filling::kept(&source, &dataset.roles));
    }
    Ok(dataset)
}

/// Its header and its rows, with commas between the cells.
pub(super) fn text(input: Input) -> Parsed<String> {
    typed::text(&open(input)?)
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
