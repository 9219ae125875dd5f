//! Compressed sparse rows, as SciPy holds them.

use super::Buffer;
use crate::error::{Parsed, problem};
use crate::formats::entries::{Entries, Precision};

#[derive(Clone, PartialEq)]
pub(super) struct SparseRows {
    pub(super) shape: [usize; 2],
    pub(super) starts: Buffer,
    pub(super) columns: Buffer,
    pub(super) values: Buffer,
}

impl SparseRows {
    pub(super) fn entries(&self) -> Parsed<Entries> {
        let misfit = || problem!("the sparse matrix is damaged: its indices do not fit its shape");
        let buffers = [&self.starts, &self.columns, &self.values];
        let bytes = buffers.iter().map(|buffer| buffer.bytes.len()).sum();
        let [starts, columns, values] = buffers.map(Buffer::numbers);
        let precision = Precision::of(values.element).ok_or_else(misfit)?;
        let shape = self.shape.map(|length| length as u64);
        let mut entries = Entries::new(shape, values.len(), precision, bytes)?;
        if starts.len().checked_sub(1) != Some(self.shape[0]) {
            return Err(misfit());
        }
        let walk = starts.for_each_in_runs(|row, entry| {
            entries.push([row, columns.natural(entry)?], values.wide(entry)?)
        });
        walk.map(|()| entries).ok_or_else(misfit)
    }
}
