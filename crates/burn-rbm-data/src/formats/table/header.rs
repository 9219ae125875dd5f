//! Whether a first row that holds numbers is a header all the same.

use std::collections::HashSet;

use super::cell::{self, Cell};
use super::rows::Row;
use crate::{Header, ReadOptions};

/// With a notice, if a user should hear of it.
pub(super) enum Verdict {
    Header(Option<String>),
    Data(Option<String>),
    Ambiguous,
}

/// Real data never starts with a row that counts this far.
const LONG_COUNT: usize = 16;

pub(super) fn judge(first: &Row, rest: &[Row], options: &ReadOptions) -> Verdict {
    match options.header {
        Header::Present => return Verdict::Header(None),
        Header::Absent => return Verdict::Data(None),
        Header::Detect => {}
    }
    let mut requested = options.label_column.iter().chain(&options.id_column);
    if requested.any(|name| cell::is_text(name) && name != "last" && first.cells.contains(name)) {
        return Verdict::Header(None);
    }
    if !first.has_value() && first.filled().any(cell::is_text) {
        return if first.get(0).is_empty() {
            Verdict::Header(None)
        } else {
            Verdict::Ambiguous
        };
    }

    let holds_values = |column: usize| {
        rest.iter().any(|row| cell::is_value(row.get(column)))
            && !rest.iter().any(|row| cell::is_text(row.get(column)))
    };
    let words_over_values = (0..first.width())
        .filter(|&column| cell::is_text(first.get(column)) && holds_values(column))
        .count();
    let numbers: Vec<&str> = first.filled().filter(|text| cell::is_value(text)).collect();
    let counts_from = |start: usize| {
        !numbers.is_empty()
            && numbers
                .iter()
                .zip(start..)
                .all(|(text, number)| *text == number.to_string())
    };
    let has_index = first.get(0).is_empty() && is_distinct(rest);
    // Column numbers stand out when nothing below them is as large.
    let exceeds_rest = |bound: usize| {
        let columns = (0..first.width()).filter(|&column| cell::is_value(first.get(column)));
        let mut below =
            columns.flat_map(|column| rest.iter().map(move |row| Cell::parse(row.get(column))));
        !rest.is_empty() && below.all(|cell| cell.value().is_none_or(|value| value < bound as f32))
    };

    let count = numbers.len();
    if words_over_values > count {
        Verdict::Header(None)
    } else if counts_from(0)
        && (has_index
            || count >= LONG_COUNT
            || (count > 2 && (words_over_values > 0 || exceeds_rest(count - 1))))
    {
        Verdict::Header(Some("took the first row, which counts 0, 1, 2, …, as a header; pass --header no if it is data".into()))
    } else if words_over_values > 0
        || (count > 2
            && (counts_from(0) || counts_from(1) && (exceeds_rest(2) || count >= LONG_COUNT)))
    {
        Verdict::Ambiguous
    } else if counts_from(0) && count == first.width() {
        Verdict::Data(Some(format!(
            "took the first row ({}) as data; pass --header yes if it is a header",
            numbers.join(", ")
        )))
    } else {
        Verdict::Data(None)
    }
}

/// Whether the first column could identify the rows.
fn is_distinct(rows: &[Row]) -> bool {
    let mut seen = HashSet::new();
    !rows.is_empty()
        && rows
            .iter()
            .all(|row| !row.get(0).is_empty() && seen.insert(row.get(0)))
}
