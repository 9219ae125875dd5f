//! Builds a matrix from its nonzero values, directly in the storage that it ends up in.

use super::builder::is_byte;
use super::dense::Storage;
use super::{Matrix, bits};

/// The room that a value needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Depth {
    Bit,
    Byte,
    Float,
}

impl Depth {
    pub(crate) fn of(value: f32) -> Self {
        match is_byte(value) {
            true if value <= 1.0 => Self::Bit,
            true => Self::Byte,
            false => Self::Float,
        }
    }

    pub(crate) fn bits(self) -> u32 {
        match self {
            Self::Bit => 1,
            Self::Byte => 8,
            Self::Float => 32,
        }
    }
}

pub(crate) struct ScatteredBuilder {
    rows: usize,
    columns: usize,
    storage: Storage,
}

impl ScatteredBuilder {
    /// All zeros. `depth` is the greatest among the values to come.
    pub(crate) fn new(rows: usize, columns: usize, depth: Depth) -> Self {
        let storage = match depth {
            Depth::Bit => Storage::Bits(vec![0; rows * bits::row_bytes(columns)]),
            Depth::Byte => Storage::Bytes(vec![0; rows * columns]),
            Depth::Float => Storage::Floats(vec![0.0; rows * columns]),
        };
        Self {
            rows,
            columns,
            storage,
        }
    }

    /// Sets a cell that is still zero.
    pub(crate) fn set(&mut self, row: usize, column: usize, value: f32) {
        match &mut self.storage {
            Storage::Bits(packed) => {
                bits::set(
                    &mut packed[row * bits::row_bytes(self.columns)..],
                    column,
                    value as u8,
                );
            }
            Storage::Bytes(values) => values[row * self.columns + column] = value as u8,
            Storage::Floats(values) => values[row * self.columns + column] = value,
        }
    }

    pub(crate) fn finish(self) -> Matrix {
        Matrix::new(self.storage, self.rows, self.columns)
    }
}
