//! Text tables. The start of a file settles its delimiter, title and header; then one pass reads
//! the rows.

mod amounts;
mod body;
mod cell;
mod delimiter;
mod empty_rows;
mod extent;
mod fields;
mod filling;
mod header;
mod heading;
mod index;
mod inference;
mod known;
mod label_list;
mod layout;
mod marks;
mod numbering;
mod recurrence;
mod row_names;
mod rows;
mod spellings;

pub(super) use body::labels;
pub(super) use inference::dataset;

use super::text;
use super::{Format, Input};
use crate::Dataset;
use crate::error::Parsed;
use crate::form::Form;

pub(super) const FORMAT: Format = Format {
    name: "CSV or TSV",
    has_named_arrays: false,
    recognises: text::is_text,
    header: None,
    dataset: from_file,
    labels: |input| labels(&text::decode(input)?, input.options),
};

fn from_file(input: Input) -> Parsed<Dataset> {
    let mut dataset = dataset(&text::decode(input)?, input.options)?;
    if let Some(kept) = &mut dataset.text {
        kept.form = Form::of(input.bytes, input.options.encoding);
    }
    Ok(dataset)
}
