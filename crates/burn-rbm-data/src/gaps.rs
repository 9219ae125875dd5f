//! The places of missing values, and what stands in for them.

use crate::Matrix;
use crate::matrix::{Entry, MatrixBuilder};

/// What a file writes for a missing value, beside the usual spellings.
#[derive(Debug, Clone)]
pub(crate) struct GapValue {
    pub(crate) text: String,
    /// Numbers are compared as the matrix would hold them, so `-999.0` is `-999`.
    pub(crate) number: Option<f32>,
}

impl GapValue {
    pub(crate) fn new(text: &str) -> Self {
        let text = text.trim();
        let number = text.replace(',', ".").parse().ok();
        Self {
            text: text.to_owned(),
            number: number.filter(|number: &f32| !number.is_nan()),
        }
    }

    pub(crate) fn is(&self, text: &str) -> bool {
        match self.number {
            Some(number) => text.parse() == Ok(number),
            None => text.eq_ignore_ascii_case(&self.text),
        }
    }
}

/// Collects the gaps of a matrix, row after row.
pub(crate) struct GapList {
    builder: MatrixBuilder,
    /// The row that the `entries` are of.
    row: usize,
    entries: Vec<Entry>,
}

impl GapList {
    pub(crate) fn new(columns: usize) -> Self {
        Self {
            builder: MatrixBuilder::new(columns),
            row: 0,
            entries: Vec::new(),
        }
    }

    pub(crate) fn push(&mut self, row: usize, column: usize) {
        self.push_value(row, column, 1.0);
    }

    /// Marks a gap with another value than 1.
    pub(crate) fn push_value(&mut self, row: usize, column: usize, value: f32) {
        self.advance(row);
        let column = column as u32;
        self.entries.push(Entry { column, value });
    }

    /// Ones at the gaps of a matrix of so many `rows`, unless there are none.
    pub(crate) fn finish(mut self, rows: usize) -> Option<Matrix> {
        if self.entries.is_empty() {
            return None;
        }
        self.advance(rows);
        Some(self.builder.finish())
    }

    fn advance(&mut self, row: usize) {
        while self.row < row {
            self.builder.push_entries(self.entries.drain(..));
            self.row += 1;
        }
    }
}

/// Gives each gap the nearest value above it, or else below it. A column then has the range and
/// the levels of its known values, where zeros would add to them.
pub(crate) fn with_stand_ins(matrix: &Matrix, gaps: &Matrix) -> Matrix {
    let (mut builder, mut entries) = (MatrixBuilder::new(matrix.columns()), Vec::new());
    let (mut stand_ins, mut known) = (vec![0.0; matrix.columns()], Vec::new());
    let value = |row, column| (gaps.get(row, column) == 0.0).then(|| matrix.get(row, column));
    for row in 0..matrix.rows() {
        gaps.for_each_nonzero(row, |column, _| {
            let nearest = match row {
                0 => (1..matrix.rows()).find_map(|below| value(below, column)),
                _ => value(row - 1, column),
            };
            stand_ins[column] = nearest.unwrap_or(stand_ins[column]);
            entries.push(Entry {
                column: column as u32,
                value: stand_ins[column],
            });
        });
        known.clear();
        matrix.for_each_nonzero(row, |column, value| {
            known.push(Entry {
                column: column as u32,
                value,
            })
        });
        builder.push_over(&known, &mut entries);
    }
    builder.finish()
}
