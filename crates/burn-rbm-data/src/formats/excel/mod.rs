//! Excel's `.xlsx`. A sheet becomes the text of a table, and is read as any other table is.

mod sheet;
mod workbook;

use super::{Format, Input, table};
use crate::ReadOptions;
use crate::options::Delimiting;

pub(super) const FORMAT: Format = Format {
    name: "XLSX",
    has_named_arrays: true,
    recognises: |input| workbook::is_one(input.bytes),
    header: None,
    dataset: |input| {
        let sheet = workbook::sheet(input)?;
        let mut dataset = table::dataset(&sheet.text, &between_commas(input))?;
        dataset.notices.extend(sheet.notice.map(Into::into));
        Ok(dataset)
    },
    labels: |input| table::labels(&workbook::sheet(input)?.text, &between_commas(input)),
};

/// The chosen sheet, as lines with commas.
pub(super) fn sheet_text(input: Input) -> crate::error::Parsed<String> {
    Ok(workbook::sheet(input)?.text)
}

fn between_commas(input: Input) -> ReadOptions {
    ReadOptions {
        delimiting: Delimiting::Commas,
        ..input.options.clone()
    }
}
