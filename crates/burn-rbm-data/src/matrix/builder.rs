//! Collects rows in the storage that suits those so far, so that no larger copy is ever held.

use std::mem;

use super::layout::{Depth, Tally};
use super::row::{Nonzeros, Row};
use super::storage::Storage;
use super::{Entry, Matrix, bytes};

pub(crate) struct MatrixBuilder {
    storage: Storage,
    tally: Tally,
    /// The row that is being put together. The columns are for a sparse one.
    values: Vec<f32>,
    columns: Vec<u32>,
    /// Room for a row of floats as bytes.
    narrowed: Vec<u8>,
}

impl MatrixBuilder {
    pub(crate) fn new(columns: usize) -> Self {
        let tally = Tally::new(columns);
        Self {
            storage: Storage::new(tally.best()),
            tally,
            values: Vec::new(),
            columns: Vec::new(),
            narrowed: Vec::new(),
        }
    }

    /// Adds the next value, row after row.
    #[inline]
    pub(crate) fn push(&mut self, value: f32) {
        self.values.push(value);
        if self.values.len() == self.tally.columns {
            let values = mem::take(&mut self.values);
            self.push_floats(&values);
            self.values = values;
            self.values.clear();
        }
    }

    pub(crate) fn push_bytes(&mut self, row: &[u8]) {
        self.push_row(Row::Bytes(row));
    }

    pub(crate) fn push_floats(&mut self, row: &[f32]) {
        let mut buffer = mem::take(&mut self.narrowed);
        let bytes = (self.tally.depth < Depth::Float).then(|| bytes::narrow(row, &mut buffer));
        self.push_row(bytes.flatten().map_or(Row::Floats(row), Row::Bytes));
        self.narrowed = buffer;
    }

    /// Adds a row that is zero but for these entries, whose columns rise.
    pub(crate) fn push_entries(&mut self, entries: impl Iterator<Item = Entry>) {
        let mut row = (mem::take(&mut self.columns), mem::take(&mut self.values));
        let nonzeros = entries.filter(|entry| entry.value != 0.0);
        row.extend(nonzeros.map(|entry| (entry.column, entry.value)));
        self.push_row(Row::Sparse(&row.0, Nonzeros::Floats(&row.1)));
        (self.columns, self.values) = row;
        self.columns.clear();
        self.values.clear();
    }

    /// Drains `entries`, in any order, into a row that has `background` in the other columns.
    pub(crate) fn push_over(&mut self, background: &[Entry], entries: &mut Vec<Entry>) {
        entries.extend_from_slice(background);
        entries.sort_by_key(|entry| entry.column);
        entries.dedup_by_key(|entry| entry.column);
        self.push_entries(entries.drain(..));
    }

    pub(super) fn push_row(&mut self, row: Row) {
        let Tally { rows, columns, .. } = self.tally;
        self.tally.add(row);
        let layout = self.tally.after(self.storage.layout());
        self.storage.convert(layout, rows, columns);
        self.storage.push(row, columns);
    }

    pub(crate) fn finish(self) -> Matrix {
        Matrix::new(self.storage, self.tally)
    }
}
