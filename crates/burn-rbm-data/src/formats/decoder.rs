//! From an array's rows, as they are stored, to a matrix.

use super::element::Element;
use crate::Matrix;
use crate::matrix::MatrixBuilder;

/// Turns whole rows of elements into a matrix.
pub(super) struct RowDecoder {
    element: Element,
    pub(super) row_bytes: usize,
    builder: MatrixBuilder,
    row: Vec<f32>,
}

impl RowDecoder {
    pub(super) fn new(element: Element, columns: usize) -> Self {
        Self {
            element,
            row_bytes: columns * element.size(),
            builder: MatrixBuilder::new(columns),
            row: Vec::new(),
        }
    }

    /// `None` unless all are finite numbers.
    pub(super) fn push(&mut self, rows: &[u8]) -> Option<()> {
        for row in rows.chunks(self.row_bytes) {
            if self.element.are_bytes(row) {
                self.builder.push_bytes(row);
            } else {
                let values = self.element.numbers(row, &mut self.row)?;
                self.builder.push_floats(values);
            }
        }
        Some(())
    }

    /// The same for all the rows, stored column after column. A block of rows is turned at a time,
    /// since one row has each of its values in another line of the cache.
    pub(super) fn push_columns(&mut self, data: &[u8]) -> Option<()> {
        const BLOCK_ROWS: usize = 32;
        let size = self.element.size();
        let width = self.row_bytes / size;
        let rows = data.len() / self.row_bytes;
        let mut block = vec![0.0; BLOCK_ROWS.min(rows) * width];
        for first in (0..rows).step_by(BLOCK_ROWS) {
            let height = BLOCK_ROWS.min(rows - first);
            for (column, stored) in data.chunks(rows * size).enumerate() {
                let stored = &stored[first * size..][..height * size];
                let values = self.element.numbers(stored, &mut self.row)?;
                for (row, &value) in values.iter().enumerate() {
                    block[row * width + column] = value;
                }
            }
            for row in block.chunks(width).take(height) {
                self.builder.push_floats(row);
            }
        }
        Some(())
    }

    pub(super) fn finish(self) -> Matrix {
        self.builder.finish()
    }
}
