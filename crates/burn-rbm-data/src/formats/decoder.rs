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

    pub(super) fn finish(self) -> Matrix {
        self.builder.finish()
    }
}
