//! Compressed sparse rows: the columns and values of the nonzeros, row after row.

use std::ops::Range;

use super::Summary;
use super::layout::Depth;
use super::row::{Nonzeros, Row};

/// A value within a row.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub(crate) column: u32,
    pub(crate) value: f32,
}

#[derive(Clone, PartialEq)]
pub(super) struct Sparse {
    /// The first entry of each row, then the number of entries.
    starts: Vec<usize>,
    columns: Vec<u32>,
    values: Values,
}

#[derive(Clone, PartialEq)]
enum Values {
    Ones,
    Bytes(Vec<u8>),
    Floats(Vec<f32>),
}

impl Sparse {
    pub(super) fn new(depth: Depth) -> Self {
        Self {
            starts: vec![0],
            columns: Vec::new(),
            values: match depth {
                Depth::Bit => Values::Ones,
                Depth::Byte => Values::Bytes(Vec::new()),
                Depth::Float => Values::Floats(Vec::new()),
            },
        }
    }

    pub(super) fn depth(&self) -> Depth {
        match self.values {
            Values::Ones => Depth::Bit,
            Values::Bytes(_) => Depth::Byte,
            Values::Floats(_) => Depth::Float,
        }
    }

    pub(super) fn row(&self, row: usize) -> Row<'_> {
        let entries = self.starts[row]..self.starts[row + 1];
        let values = match &self.values {
            Values::Ones => Nonzeros::Ones,
            Values::Bytes(values) => Nonzeros::Bytes(&values[entries.clone()]),
            Values::Floats(values) => Nonzeros::Floats(&values[entries.clone()]),
        };
        Row::Sparse(&self.columns[entries], values)
    }

    /// Adds a row whose values fit the depth.
    pub(super) fn push(&mut self, row: Row) {
        row.for_each_nonzero(|column, value| {
            self.columns.push(column as u32);
            match &mut self.values {
                Values::Ones => {}
                Values::Bytes(values) => values.push(value as u8),
                Values::Floats(values) => values.push(value),
            }
        });
        self.starts.push(self.columns.len());
    }

    pub(super) fn keep_rows(&mut self, rows: Range<usize>) {
        let mut kept = Self::new(self.depth());
        rows.for_each(|row| kept.push(self.row(row)));
        *self = kept;
    }

    pub(super) fn summary(&self, cells: u64) -> Summary {
        match &self.values {
            Values::Ones => Summary::of_ones(self.columns.len() as u64),
            Values::Bytes(values) => Summary::of_bytes(values),
            Values::Floats(values) => Summary::of_floats(values),
        }
        .among_zeros(cells)
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.starts.shrink_to_fit();
        self.columns.shrink_to_fit();
        match &mut self.values {
            Values::Ones => {}
            Values::Bytes(values) => values.shrink_to_fit(),
            Values::Floats(values) => values.shrink_to_fit(),
        }
    }
}
