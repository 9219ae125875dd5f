//! Rows in any of the layouts. The caller keeps their number and their width.

use std::ops::Range;

use super::layout::{Depth, Layout};
use super::row::Row;
use super::sparse::Sparse;
use super::{Summary, bits};

#[derive(Clone, PartialEq)]
pub(super) enum Storage {
    Bits(Vec<u8>),
    Bytes(Vec<u8>),
    Floats(Vec<f32>),
    Sparse(Sparse),
}

impl Storage {
    pub(super) fn new(layout: Layout) -> Self {
        match layout {
            Layout::Dense(Depth::Bit) => Self::Bits(Vec::new()),
            Layout::Dense(Depth::Byte) => Self::Bytes(Vec::new()),
            Layout::Dense(Depth::Float) => Self::Floats(Vec::new()),
            Layout::Sparse(depth) => Self::Sparse(Sparse::new(depth)),
        }
    }

    pub(super) fn layout(&self) -> Layout {
        match self {
            Self::Bits(_) => Layout::Dense(Depth::Bit),
            Self::Bytes(_) => Layout::Dense(Depth::Byte),
            Self::Floats(_) => Layout::Dense(Depth::Float),
            Self::Sparse(sparse) => Layout::Sparse(sparse.depth()),
        }
    }

    #[inline]
    pub(super) fn row(&self, row: usize, columns: usize) -> Row<'_> {
        match self {
            Self::Bits(packed) => Row::Bits(row_of(packed, bits::row_bytes(columns), row)),
            Self::Bytes(values) => Row::Bytes(row_of(values, columns, row)),
            Self::Floats(values) => Row::Floats(row_of(values, columns, row)),
            Self::Sparse(sparse) => sparse.row(row),
        }
    }

    /// Adds a row whose values fit the depth.
    pub(super) fn push(&mut self, row: Row, columns: usize) {
        let row_bytes = bits::row_bytes(columns);
        match (self, row) {
            (Self::Bits(all), Row::Bits(new)) | (Self::Bytes(all), Row::Bytes(new)) => {
                all.extend_from_slice(new);
            }
            (Self::Floats(all), Row::Floats(new)) => all.extend_from_slice(new),
            (Self::Bits(all), Row::Bytes(new)) => bits::pack(new, add_zeros(all, row_bytes)),
            (Self::Bits(all), _) => {
                let out = add_zeros(all, row_bytes);
                row.for_each_nonzero(|column, _| bits::set(out, column));
            }
            (Self::Bytes(all), _) => {
                let out = add_zeros(all, columns);
                row.for_each_nonzero(|column, value| out[column] = value as u8);
            }
            (Self::Floats(all), _) => row.copy_to(add_zeros(all, columns)),
            (Self::Sparse(all), _) => all.push(row),
        }
    }

    /// Changes to a layout whose depth the values fit.
    pub(super) fn convert(&mut self, layout: Layout, rows: usize, columns: usize) {
        if layout != self.layout() {
            let mut converted = Self::new(layout);
            (0..rows).for_each(|row| converted.push(self.row(row, columns), columns));
            *self = converted;
        }
    }

    pub(super) fn keep_rows(&mut self, rows: Range<usize>, columns: usize) {
        match self {
            Self::Bits(packed) => keep(packed, bits::row_bytes(columns), rows),
            Self::Bytes(values) => keep(values, columns, rows),
            Self::Floats(values) => keep(values, columns, rows),
            Self::Sparse(sparse) => sparse.keep_rows(rows),
        }
    }

    pub(super) fn summary(&self, cells: u64) -> Summary {
        match self {
            Self::Bits(packed) => Summary::of_bits(packed, cells),
            Self::Bytes(values) => Summary::of_bytes(values),
            Self::Floats(values) => Summary::of_floats(values),
            Self::Sparse(sparse) => sparse.summary(cells),
        }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        match self {
            Self::Bits(values) | Self::Bytes(values) => values.shrink_to_fit(),
            Self::Floats(values) => values.shrink_to_fit(),
            Self::Sparse(sparse) => sparse.shrink_to_fit(),
        }
    }
}

fn row_of<T>(values: &[T], width: usize, row: usize) -> &[T] {
    &values[row * width..][..width]
}

fn add_zeros<T: Copy + Default>(values: &mut Vec<T>, count: usize) -> &mut [T] {
    let start = values.len();
    values.resize(start + count, T::default());
    &mut values[start..]
}

fn keep<T>(values: &mut Vec<T>, width: usize, rows: Range<usize>) {
    values.truncate(rows.end * width);
    values.drain(..rows.start * width);
}
