//! Which columns of a file the table takes up.

use super::rows::Row;
use crate::gaps::GapValue;

/// The commonest width among the rows that hold numbers; in a tie, the one that comes first.
pub(super) fn usual_width(sample: &[Row]) -> Option<usize> {
    let has_values = sample.iter().any(Row::has_value);
    let widths: Vec<usize> = sample
        .iter()
        .filter(|row| row.has_value() || !has_values)
        .map(Row::width)
        .collect();
    commonest(&widths).map(|(width, _)| width)
}

/// The commonest width in a table that may hold no numbers; in a tie, the greatest.
pub(super) fn usual_width_of_words(sample: &[Row]) -> Option<usize> {
    let mut widths: Vec<usize> = sample.iter().map(Row::width).collect();
    widths.sort_unstable_by(|a, b| b.cmp(a));
    commonest(&widths).map(|(width, _)| width)
}

/// The commonest width and its count; in a tie, the one that comes first.
pub(super) fn commonest(widths: &[usize]) -> Option<(usize, usize)> {
    let count = |width| widths.iter().filter(|&&other| other == width).count();
    let counted = widths.iter().rev().map(|&width| (width, count(width)));
    counted.max_by_key(|&(_, count)| count)
}

/// Removes the columns on the left that hold nothing but a title, and counts them.
pub(super) fn remove_margin(sample: &mut [Row]) -> usize {
    let indent = |row: &Row| row.cells.iter().take_while(|cell| cell.is_empty()).count();
    let table = sample
        .iter()
        .filter(|row| row.filled().nth(1).is_some() || row.has_value());
    let margin = table.map(indent).min().unwrap_or(0);
    for row in sample {
        row.cells.drain(..margin.min(indent(row)));
    }
    margin
}

/// Spells a word for gaps in the usual way, so that it does not make a row look like a header. A row
/// of other words may be one, and keeps it as a name.
pub(super) fn mark_gap_words(sample: &mut [Row], gap: &GapValue) {
    let is_data = |row: &&mut Row| row.has_value() || row.filled().all(|cell| gap.is(cell));
    let cells = (sample.iter_mut().filter(is_data)).flat_map(|row| &mut row.cells);
    for cell in cells.filter(|cell| gap.number.is_none() && gap.is(cell)) {
        *cell = "NA".to_owned();
    }
}

/// Makes a row that ends in gaps as wide as the others. Above the first full row it could be a
/// title, and is left as it is unless it looks like data.
pub(super) fn mark_trailing_gaps(sample: &mut [Row]) {
    let lengths = Vec::from_iter(sample.iter().map(|row| row.cells.len()));
    let length = commonest(&lengths).map(|(length, _)| length);
    let rows = Vec::from_iter(
        sample
            .iter_mut()
            .filter(|row| Some(row.cells.len()) == length),
    );
    let (full, mut has_begun) = (rows.iter().map(|row| row.width()).max().unwrap_or(0), false);
    for row in rows {
        has_begun |= row.width() == full;
        let is_data = has_begun || row.has_value() && 2 * row.filled().count() > full;
        if is_data && row.width() < full {
            row.cells[full - 1] = "NA".to_owned();
        }
    }
}
