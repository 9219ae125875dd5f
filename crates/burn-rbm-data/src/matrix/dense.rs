//! The matrix itself.

use std::fmt;
use std::sync::Arc;

use super::builder::is_byte;
use super::{MatrixBuilder, Summary, bits};
use crate::error::{Result, problem};

/// Finite values, an example a row. Clones share their storage.
///
/// They are held as bits when all are 0 or 1, as bytes when all are integers from 0 to 255, and
/// as `f32` otherwise.
#[derive(Clone, PartialEq)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    storage: Arc<Storage>,
}

#[derive(PartialEq)]
pub(super) enum Storage {
    Bits(Vec<u8>),
    Bytes(Vec<u8>),
    Floats(Vec<f32>),
}

impl Matrix {
    /// Takes values row after row. They must be finite and fill whole rows.
    pub fn from_values(values: Vec<f32>, columns: usize) -> Result<Self> {
        let count = values.len();
        if columns == 0 || !count.is_multiple_of(columns) {
            return Err(
                problem!("{count} values do not fill rows of {columns} columns").in_file("matrix"),
            );
        }
        if let Some(index) = values.iter().position(|value| !value.is_finite()) {
            let (row, column, value) = (index / columns + 1, index % columns + 1, values[index]);
            return Err(
                problem!("row {row}, column {column}: {value} is not a finite number")
                    .in_file("matrix"),
            );
        }
        Ok(Self::from_floats(values, count / columns, columns))
    }

    pub(super) fn from_floats(mut values: Vec<f32>, rows: usize, columns: usize) -> Self {
        if values.iter().all(|&value| is_byte(value)) {
            let bytes = values.iter().map(|&value| value as u8).collect();
            return Self::from_bytes(bytes, rows, columns);
        }
        values.shrink_to_fit();
        Self::new(Storage::Floats(values), rows, columns)
    }

    pub(crate) fn from_bytes(mut values: Vec<u8>, rows: usize, columns: usize) -> Self {
        if values.iter().all(|&value| value <= 1) {
            return Self::new(Storage::Bits(bits::pack(&values, columns)), rows, columns);
        }
        values.shrink_to_fit();
        Self::new(Storage::Bytes(values), rows, columns)
    }

    pub(super) fn new(storage: Storage, rows: usize, columns: usize) -> Self {
        Self {
            rows,
            columns,
            storage: Arc::new(storage),
        }
    }

    /// The number of examples.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of values in each example.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Writes one row into `out`.
    ///
    /// # Panics
    /// If there is no such row, or `out` is not [`columns`](Self::columns) long.
    pub fn copy_row(&self, row: usize, out: &mut [f32]) {
        assert_eq!(out.len(), self.columns, "`out` must hold exactly one row");
        match &*self.storage {
            Storage::Bits(packed) => bits::unpack(self.packed_row(packed, row), out),
            Storage::Bytes(values) => {
                for (out, &value) in out.iter_mut().zip(row_of(values, self.columns, row)) {
                    *out = f32::from(value);
                }
            }
            Storage::Floats(values) => out.copy_from_slice(row_of(values, self.columns, row)),
        }
    }

    /// All values, row after row.
    pub fn to_vec(&self) -> Vec<f32> {
        let mut values = vec![0.0; self.rows * self.columns];
        for (row, out) in values.chunks_mut(self.columns.max(1)).enumerate() {
            self.copy_row(row, out);
        }
        values
    }

    /// The given rows, in the given order.
    ///
    /// # Panics
    /// If a row is out of range.
    pub fn select(&self, rows: &[usize]) -> Matrix {
        let (count, columns) = (rows.len(), self.columns);
        match &*self.storage {
            Storage::Bits(packed) => {
                let packed = gather(packed, bits::row_bytes(columns), rows);
                Self::new(Storage::Bits(packed), count, columns)
            }
            Storage::Bytes(values) => {
                Self::from_bytes(gather(values, columns, rows), count, columns)
            }
            Storage::Floats(values) => {
                Self::from_floats(gather(values, columns, rows), count, columns)
            }
        }
    }

    /// The matrix with rows and columns exchanged.
    pub fn transposed(&self) -> Matrix {
        build(self.columns, self.rows, |row, column| self.get(column, row))
    }

    /// The range and kind of the values.
    pub fn summary(&self) -> Summary {
        match &*self.storage {
            Storage::Bits(packed) => Summary::of_bits(packed, self.rows * self.columns),
            Storage::Bytes(values) => Summary::of_bytes(values),
            Storage::Floats(values) => Summary::of_floats(values),
        }
    }

    pub(crate) fn select_columns(&self, columns: &[usize]) -> Matrix {
        build(self.rows, columns.len(), |row, column| {
            self.get(row, columns[column])
        })
    }

    /// Replaces each code by its entry in its column's list. Columns with an empty list are kept.
    pub(crate) fn recoded(&self, codes: &[Vec<usize>]) -> Matrix {
        build(self.rows, self.columns, |row, column| {
            let value = self.get(row, column);
            codes[column]
                .get(value as usize)
                .map_or(value, |&code| code as f32)
        })
    }

    pub(crate) fn get(&self, row: usize, column: usize) -> f32 {
        match &*self.storage {
            Storage::Bits(packed) => bits::get(self.packed_row(packed, row), column).into(),
            Storage::Bytes(values) => values[row * self.columns + column].into(),
            Storage::Floats(values) => values[row * self.columns + column],
        }
    }

    fn packed_row<'a>(&self, packed: &'a [u8], row: usize) -> &'a [u8] {
        row_of(packed, bits::row_bytes(self.columns), row)
    }
}

impl fmt::Debug for Matrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let storage = match *self.storage {
            Storage::Bits(_) => "bits",
            Storage::Bytes(_) => "bytes",
            Storage::Floats(_) => "floats",
        };
        write!(f, "Matrix({} × {} {storage})", self.rows, self.columns)
    }
}

fn row_of<T>(values: &[T], width: usize, row: usize) -> &[T] {
    &values[row * width..][..width]
}

fn gather<T: Copy>(values: &[T], width: usize, rows: &[usize]) -> Vec<T> {
    let mut gathered = Vec::with_capacity(rows.len() * width);
    for &row in rows {
        gathered.extend_from_slice(row_of(values, width, row));
    }
    gathered
}

fn build(rows: usize, columns: usize, value: impl Fn(usize, usize) -> f32) -> Matrix {
    let mut builder = MatrixBuilder::default();
    for row in 0..rows {
        for column in 0..columns {
            builder.push(value(row, column));
        }
    }
    builder.finish(rows, columns)
}
