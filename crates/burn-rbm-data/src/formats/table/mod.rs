//! Text tables. The start of a file settles its delimiter, title and header; then one pass reads
//! the rows.

mod body;
mod cell;
mod delimiter;
mod extent;
mod fields;
mod header;
mod inference;
mod known;
mod label_list;
mod layout;
mod marks;
mod recurrence;
mod rows;
mod spellings;
mod text;

pub(super) use body::labels;
pub(super) use inference::dataset;
pub(crate) use text::TableText;

use super::{Format, encoding};

pub(super) const FORMAT: Format = Format {
    name: "CSV or TSV",
    has_named_arrays: false,
    recognises: encoding::is_text,
    header: None,
    dataset: |input| dataset(&encoding::decode(input.bytes)?, input.options),
    labels: |input| labels(&encoding::decode(input.bytes)?, input.options),
};
