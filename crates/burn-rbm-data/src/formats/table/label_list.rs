//! A one-column table of labels, where a header looks much like a label.

use std::borrow::Cow;

use super::cell::Cell;
use super::delimiter::Delimiter;
use super::empty_rows::EmptyRows;
use super::layout::{Layout, ambiguous, no_rows};
use super::rows::{Row, Rows};
use crate::error::{Parsed, problem, quoted};
use crate::options::Listing;
use crate::{Header, ReadOptions, limits};

const USUAL_HEADERS: &[&str] = &[
    "label", "labels", "class", "classes", "target", "category", "y",
];

/// More words than this above the numbers are labels, not a title and a header.
const MAX_HEADING_ROWS: usize = 4;

/// Writes `NA` on the empty lines of a list that would be too short without them.
pub(super) fn with_gaps_marked<'a>(text: &'a str, options: &ReadOptions) -> Parsed<Cow<'a, str>> {
    let is_empty = |line: &str| matches!(line.trim(), "" | "\"\"");
    let filled = || text.lines().filter(|line| !is_empty(line)).count();
    let fits = |&rows: &usize| options.unlabelled_rows && filled() <= rows;
    let Some(rows) = options.expected_rows.filter(fits) else {
        return Ok(text.into());
    };
    // Empty lines after a full list are only the end of the file, unless its first is a header.
    let lines = Vec::from_iter(text.lines().map(str::trim));
    if filled() == rows && lines[rows..].iter().all(|line| line.is_empty()) {
        if lines.len() > rows && !lines[1..].contains(&lines[0]) {
            return Err(problem!(
                "either its first line {} is a header and the last {} is missing, or it ends in an empty line; write NA there, or remove the line",
                quoted(lines[0]),
                options.listing.noun()
            ));
        }
        return Ok(text.into());
    }
    let marked = lines
        .into_iter()
        .map(|line| if is_empty(line) { "NA" } else { line });
    Ok(Vec::from_iter(marked).join("\n").into())
}

pub(super) fn layout(text: &str, options: &ReadOptions) -> Parsed<Layout> {
    let delimiter = Delimiter::COMMA;
    let (mut rows, mut all) = (Rows::new(text, 0, delimiter), Vec::new());
    while let Some(row) = rows.next() {
        limits::check_text_rows(all.len())?;
        row.check_quotes(text)?;
        if row.width() > 0 {
            all.push(row.first_cells(1));
        }
    }
    let first = all.first().ok_or_else(no_rows)?;
    let skipped = heading_rows(&all, options).ok_or_else(|| {
        ambiguous(text, first).advise(match options.listing {
            Listing::Labels => "give the file a header, and below it a label for each row",
            Listing::Weights => "give the file a header, and below it a weight for each row",
        })
    })?;
    let start = all.get(skipped).ok_or_else(no_rows)?.offset;
    Ok(Layout {
        delimiter,
        start,
        margin: 0,
        columns: 1,
        names: None,
        empty_rows: EmptyRows::Spacing,
        notices: Vec::new(),
    })
}

/// How many rows come before the labels, or `None` if there is no telling.
fn heading_rows(rows: &[Row], options: &ReadOptions) -> Option<usize> {
    let first = rows[0].get(0);
    let recurs = |index: usize| {
        rows[index + 1..]
            .iter()
            .any(|row| row.get(0) == rows[index].get(0))
    };
    let is_word = |row: &Row| Cell::parse(row.get(0)) == Cell::Text;
    let is_usual = |index: usize| {
        let name = rows[index].get(0);
        let is_requested = options.label_column.as_deref() == Some(name);
        is_word(&rows[index])
            && !recurs(index)
            && (is_requested
                || USUAL_HEADERS
                    .iter()
                    .any(|usual| usual.eq_ignore_ascii_case(name)))
    };
    let words = rows.iter().take_while(|row| is_word(row)).count();
    let words_over_numbers = (1..rows.len().min(MAX_HEADING_ROWS + 1)).contains(&words)
        && !rows[words..].iter().any(is_word)
        && rows[words..]
            .iter()
            .any(|row| matches!(Cell::parse(row.get(0)), Cell::Number(..)));
    let surplus = options
        .expected_rows
        .map(|expected| rows.len().checked_sub(expected));

    match (options.header, surplus) {
        (Header::Absent, _) => Some(0),
        // A title and a header: words that occur nowhere else, and just as many as are too many.
        (_, Some(Some(surplus)))
            if (1..=words.min(MAX_HEADING_ROWS)).contains(&surplus)
                && (0..surplus).all(|index| !recurs(index)) =>
        {
            Some(surplus)
        }
        (Header::Present, _) => Some(1),
        // pandas names a column 0.
        (_, Some(Some(1))) if first == "0" => Some(1),
        // Either a label is missing, or one looks like a header.
        (_, Some(Some(0))) if words_over_numbers || is_usual(0) => None,
        (_, Some(Some(0))) => Some(0),
        _ if is_usual(0) || (words_over_numbers && words == 1) => Some(1),
        (_, None) if words > 0 && !recurs(0) => None,
        _ => Some(0),
    }
}
