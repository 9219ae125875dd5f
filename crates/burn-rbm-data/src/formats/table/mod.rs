//! Text tables. The start of a file settles its delimiter, title and header; then one pass reads
//! the rows.

mod amounts;
mod body;
mod casting;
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
mod ratings;
mod recurrence;
mod row_names;
mod rows;
mod spellings;
mod transposed;
mod variant_list;

pub(super) use body::labels;
pub(super) use casting::roles;
pub(super) use cell::plain_value;
pub use filling::answers_like;
pub(super) use inference::{check_levels, hardly_recur};
pub use ratings::rating_columns;
pub(super) use ratings::rating_list;
pub(super) use variant_list::variants;

use super::text;
use super::{Format, Input};
use crate::error::Parsed;
use crate::form::Form;
use crate::{Dataset, Orientation, ReadOptions};

pub(super) const FORMAT: Format = Format {
    name: "CSV or TSV",
    has_named_arrays: false,
    recognises: text::is_text,
    header: None,
    dataset: from_file,
    labels: |input| labels(&text::decode(input)?, input.options),
};

pub(super) fn dataset(text: &str, options: &ReadOptions) -> Parsed<Dataset> {
    match options.orientation {
        Orientation::RowPerExample => inference::dataset(text, options),
        Orientation::ColumnPerExample => transposed::dataset(text, options),
    }
}

fn from_file(input: Input) -> Parsed<Dataset> {
    let mut dataset = dataset(&text::decode(input)?, input.options)?;
    if let Some(kept) = &mut dataset.text {
        kept.form = Form::of(input.bytes, input.options.encoding);
    }
    Ok(dataset)
}
