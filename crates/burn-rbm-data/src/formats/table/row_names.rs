//! A header that is one name short, because the rows start with their own names. R writes tables
//! so, and pandas does between spaces.

use super::cell::{self, Cell, Mark};
use super::delimiter::Delimiter;
use super::header::{Verdict, are_distinct, judge_numbers};
use super::layout::is_comment;
use super::rows::Row;
use super::{amounts, numbering, recurrence};
use crate::error::{Parsed, problem};
use crate::{Header, Hint};

/// A line that lacks a cell or more, above rows that have them all.
struct Candidate<'a> {
    text: &'a str,
    delimiter: Delimiter,
    line: &'a Row,
    below: &'a [Row],
    missing: usize,
}

/// Gives such a header an empty name for each column of row names, and says which row it is.
pub(super) fn complete_header(
    text: &str,
    sample: &mut [Row],
    columns: usize,
    delimiter: Delimiter,
    header: Header,
) -> Parsed<Option<usize>> {
    let Some(index) = line_above_data(sample, columns).filter(|_| header != Header::Absent) else {
        return Ok(None);
    };
    let line = &sample[index];
    let missing = columns.saturating_sub(line.cells.len());
    let candidate = Candidate {
        text,
        delimiter,
        line,
        below: &sample[index + 1..],
        missing,
    };
    if missing == 0 || is_comment(line) || !candidate.is_header(header)? {
        return Ok(None);
    }
    let is_level = |upper: &&Row| {
        upper.cells.len() == line.cells.len()
            && candidate.is_from_pandas()
            && candidate.indent(upper) == missing
    };
    let top = index - sample[..index].iter().rev().take_while(is_level).count();
    for row in &mut sample[top..=index] {
        row.cells.splice(..0, vec![String::new(); missing]);
    }
    Ok(Some(top))
}

fn line_above_data(sample: &[Row], columns: usize) -> Option<usize> {
    let is_full = |row: &Row| row.width() == columns && !is_comment(row);
    let has_values = sample.iter().any(|row| is_full(row) && row.has_value());
    let is_data = |row: &Row| is_full(row) && !(has_values && row.filled().all(cell::is_text));
    sample.iter().position(is_data)?.checked_sub(1)
}

impl Candidate<'_> {
    fn is_header(&self, header: Header) -> Parsed<bool> {
        if self.is_from_pandas() {
            return Ok(true);
        }
        if self.missing > 1 {
            return Ok(false);
        }
        let are_distinct = are_distinct(self.row_names());
        if are_distinct && self.is_from_r() {
            return Ok(true);
        }
        let has_spaces = self.delimiter == Delimiter::SPACES;
        // One word above two columns is a title, or names one column with decimal commas.
        let is_lone = self.line.width() == 1 && !has_spaces;
        if self.starts_with_names() || self.has_split_numbers() {
            return Ok(false);
        }
        if header == Header::Present {
            return Ok(!is_lone || self.delimiter != Delimiter::COMMA);
        }
        let are_bits = self.row_names().all(|name| ["0", "1"].contains(&name));
        if is_lone || self.line.has_value() || !are_distinct || (are_bits && self.below.len() > 1) {
            return Ok(false);
        }
        let is_fraction = |name| {
            matches!(
                Cell::parse(name),
                Cell::Number(_, Mark::Point | Mark::Comma)
            )
        };
        if self.row_names().any(is_fraction) {
            return Err(problem!(
                "line {} ({}) has one name fewer than the rows have cells",
                self.line.line(self.text),
                self.line.shown(self.text)
            )
            .pass([Hint::HEADER], "if the first column names the rows")
            .pass([Hint::NO_HEADER], "if the line is a title"));
        }
        Ok(true)
    }

    fn row_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.below.iter().map(|row| row.get(0))
    }

    fn written(&self, row: &Row) -> &str {
        self.text[row.offset..row.end].trim_end()
    }

    fn indent(&self, row: &Row) -> usize {
        self.written(row)
            .bytes()
            .take_while(|&byte| byte == b' ')
            .count()
    }

    /// The header has a space for each empty name, and no row is indented.
    fn is_from_pandas(&self) -> bool {
        self.delimiter == Delimiter::SPACES
            && self.indent(self.line) == self.missing
            && self.below.iter().all(|row| self.indent(row) == 0)
    }

    /// The names of the columns and of the rows are in quotes.
    fn is_from_r(&self) -> bool {
        let is_quoted = |row: &Row| self.written(row).starts_with('"');
        // A program that quotes every cell quotes a title too.
        let may_be_title = self.line.width() == 1
            && self.delimiter != Delimiter::SPACES
            && self
                .below
                .iter()
                .all(|row| self.written(row).ends_with('"'));
        is_quoted(self.line)
            && self.below.iter().all(is_quoted)
            && !may_be_title
            && !self.starts_with_names()
    }

    /// Whether the first full row may be the header, below a title.
    fn starts_with_names(&self) -> bool {
        let verdict = judge_numbers(&self.below[0], &self.below[1..]);
        let is_named = cell::is_text(self.below[0].get(0));
        recurrence::starts_with_names(self.below)
            || (is_named && !matches!(verdict, Verdict::Data(_)))
    }

    /// Whether the cell too many may come of a thousands separator in each row.
    fn has_split_numbers(&self) -> bool {
        self.delimiter == Delimiter::COMMA
            && !numbering::counts(self.row_names())
            && (self.below.iter()).all(|row| amounts::split_number(&row.cells).is_some())
    }
}
