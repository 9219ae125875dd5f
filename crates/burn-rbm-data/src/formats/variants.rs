//! Any table as the text of a list of variants.

use super::registry::format_of;
use super::{Input, excel, parquet, table, text};
use crate::Labels;
use crate::error::{Parsed, problem};

pub(super) fn names(input: Input) -> Parsed<Labels> {
    match format_of(input)?.name {
        name if name == table::FORMAT.name => table::variants(&text::decode(input)?),
        name if name == excel::FORMAT.name => table::variants(&excel::sheet_text(input)?),
        name if name == parquet::FORMAT.name => table::variants(&parquet::text(input)?),
        name => Err(problem!(
            "this format ({name}) holds no variants; list one a line, such as V29A or V29A:K30R"
        )),
    }
}
