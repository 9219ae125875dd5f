//! Whether a first row that looks like data is a header all the same.

use std::collections::HashSet;

use super::cell::{self, Cell};
use super::rows::Row;
use super::{index, known, numbering, recurrence};
use crate::{Header, Hint, Message, ReadOptions};

pub(super) enum Verdict {
    /// With a notice, if a user should hear of it.
    Header(Option<Message>),
    /// Likewise.
    Data(Option<Message>),
    Ambiguous,
    /// A header, or data with a fault in this column.
    StrayWord(usize),
}

impl Verdict {
    /// A header, with a notice that gives the `reason`, since it might be data.
    pub(super) fn header_because(reason: &str) -> Self {
        let notice = Message::from(format!("took the first row, {reason}, as a header"));
        Self::Header(Some(notice.pass([Hint::NO_HEADER], "if it is data")))
    }
}

/// Real data never starts with a row that counts this far.
const LONG_COUNT: usize = 16;

pub(super) fn judge(first: &Row, rest: &[Row], options: &ReadOptions) -> Verdict {
    let names = || {
        options
            .requested_columns()
            .filter(|name| cell::is_text(name) && *name != "last")
    };
    match options.header {
        Header::Present => return Verdict::Header(None),
        Header::Absent => return Verdict::Data(None),
        Header::Detect => {}
    }
    if first.filled().any(index::is_made_up) {
        return Verdict::Header(None);
    }
    let only_words = !first.has_value() && first.filled().any(cell::is_text);
    // Only a header can give a column a name, so a misspelt one is best reported as such.
    let needs_header = only_words && options.has_categories() && names().count() > 0;
    if needs_header || names().any(|name| first.cells.contains(name)) {
        Verdict::Header(None)
    } else if let Some(verdict) = known::judge(first, rest, options) {
        verdict
    } else if options.has_categories() {
        recurrence::judge(first, rest)
    } else if !only_words {
        judge_numbers(first, rest)
    } else if first.get(0).is_empty() || rest.is_empty() {
        Verdict::Header(None)
    } else {
        Verdict::Ambiguous
    }
}

/// The row that names the optional label or weight column. That column may be empty in any row below, so
/// widths are no guide.
pub(super) fn with_optional_label(
    sample: &[Row],
    columns: usize,
    options: &ReadOptions,
) -> Option<usize> {
    let mut names = (options.optional_label_column.iter())
        .chain(&options.optional_weight_column)
        .filter(|name| options.header != Header::Absent && cell::is_text(name));
    let index = sample.iter().position(|row| row.width() >= columns)?;
    let row = &sample[index];
    (row.width() > options.known_columns.len() && names.any(|name| row.cells.contains(name)))
        .then_some(index)
}

/// pandas calls its columns 0, 1, 2, …, and other programs 1, 2, 3, ….
pub(super) fn judge_numbers(first: &Row, rest: &[Row]) -> Verdict {
    let columns = 0..first.width();
    let below = |column: usize| rest.iter().map(move |row| row.get(column));
    let is_stray = |&column: &usize| {
        cell::is_text(first.get(column))
            && !first.get(column).eq_ignore_ascii_case("nan")
            && below(column).any(cell::is_value)
            && !below(column).any(cell::is_text)
    };
    let strays: Vec<usize> = columns.clone().filter(is_stray).collect();
    let numbers: Vec<usize> = columns
        .filter(|&column| cell::is_value(first.get(column)))
        .collect();
    let count = numbers.len();
    if strays.len() > count {
        return Verdict::Header(None);
    }

    if let Some(verdict) = numbering::judge_corner(first, rest) {
        return verdict;
    }

    let counts_from = |start: usize| {
        let mut pairs = numbers.iter().zip(start..);
        count > 0 && pairs.all(|(&column, number)| first.get(column) == number.to_string())
    };
    // Column numbers stand out when nothing below them is as large.
    let rest_is_under = |bound: usize| {
        let cells = numbers.iter().flat_map(|&column| below(column));
        let mut values = cells.filter_map(|text| Cell::parse(text).value());
        !rest.is_empty() && values.all(|value| value < bound as f32)
    };
    let (is_long, is_short) = (count >= LONG_COUNT, count <= 2);
    if counts_from(0) {
        let has_index = first.get(0).is_empty() && are_distinct(below(0));
        let stands_out = !strays.is_empty() || rest_is_under(count - 1);
        if has_index || is_long || (stands_out && !is_short) {
            return Verdict::header_because("which counts 0, 1, 2, …");
        } else if !is_short || numbering::Numbers::of(first, rest).are_strangers() {
            return Verdict::Ambiguous;
        } else if strays.is_empty() {
            let notice = Message::from("took the first row as data");
            return Verdict::Data(Some(
                notice.pass([Hint::HEADER], "if it numbers the columns"),
            ));
        }
    }
    match strays.first() {
        Some(&column) => Verdict::StrayWord(column),
        None if counts_from(1) && !is_short && (is_long || rest_is_under(2)) => Verdict::Ambiguous,
        None if numbering::Numbers::of(first, rest).stand_out() => Verdict::Ambiguous,
        None => Verdict::Data(None),
    }
}

/// Whether these cells could identify their rows.
pub(super) fn are_distinct<'a>(mut cells: impl Iterator<Item = &'a str>) -> bool {
    let mut seen = HashSet::new();
    cells.all(|cell| !cell.is_empty() && seen.insert(cell)) && !seen.is_empty()
}
