//! Rows without a filled cell: examples whose values are all missing, or mere spacing.

use super::layout::{Layout, Origin};
use super::rows::{Row, Rows, line_break};
use crate::error::counted;
use crate::formats::text::line_after;

/// What a table's rows of empty cells are taken as.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum EmptyRows {
    Gaps,
    Spacing,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum RowKind {
    Filled,
    /// It has the table's cells, and all are empty.
    Empty(EmptyRows),
    /// A line with too few cells to be a row.
    Blank,
}

impl RowKind {
    pub(super) fn is_example(self) -> bool {
        matches!(self, Self::Filled | Self::Empty(EmptyRows::Gaps))
    }
}

impl Layout {
    /// The rows below the header.
    pub(super) fn rows<'a>(&self, text: &'a str) -> Rows<'a> {
        let rows = Rows::new(text, self.start, self.delimiter);
        match self.is_list() {
            true => rows.with_empty_lines(),
            false => rows,
        }
    }

    pub(super) fn kind_of(&self, row: &Row<&str>, text: &str) -> RowKind {
        let ends_list = || self.is_list() && text[row.offset..].trim_start().is_empty();
        if row.width() > 0 {
            RowKind::Filled
        } else if row.cells.len() < self.margin + self.columns || ends_list() {
            RowKind::Blank
        } else {
            RowKind::Empty(self.empty_rows)
        }
    }

    /// Whether an empty line is an empty cell.
    fn is_list(&self) -> bool {
        self.margin + self.columns == 1
    }
}

/// The rows of empty cells that a table was found to have.
#[derive(Default)]
pub(super) struct EmptyTally {
    count: usize,
    first_offset: usize,
    /// Their positions among the examples, if they are examples.
    pub(super) examples: Vec<usize>,
}

impl EmptyTally {
    pub(super) fn note(&mut self, kind: RowKind, offset: usize, example: usize) {
        let RowKind::Empty(meaning) = kind else {
            return;
        };
        if self.count == 0 {
            self.first_offset = offset;
        }
        self.count += 1;
        if meaning == EmptyRows::Gaps {
            self.examples.push(example);
        }
    }

    pub(super) fn notices(&self, text: &str, layout: &Layout) -> Vec<String> {
        let mut notices = Vec::new();
        if self.count > 0 && matches!(layout.origin, Origin::File) {
            let rows = counted(self.count, "row");
            let line = line_after(&text[..self.first_offset]);
            notices.push(match layout.empty_rows {
                EmptyRows::Gaps => format!(
                    "took {rows} of empty cells as gaps, starting at line {line}; remove any that are only spacing"
                ),
                EmptyRows::Spacing => {
                    format!("skipped {rows} of empty cells, starting at line {line}")
                }
            });
        }
        let ending = &text[text.trim_end_matches(['\r', '\n']).len()..];
        if layout.is_list() && ending.len() > line_break(ending) {
            notices.push("skipped the empty lines at the end; write NA for a gap there".to_owned());
        }
        notices
    }
}
