//! Which storage suits a matrix.

use super::row::Row;

/// The room that a value needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Depth {
    Bit,
    Byte,
    Float,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    Dense(Depth),
    Sparse(Depth),
}

/// All that the choice depends on.
#[derive(Clone, Copy)]
pub(super) struct Tally {
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) depth: Depth,
    pub(super) nonzeros: u64,
}

impl Tally {
    pub(super) fn new(columns: usize) -> Self {
        Self {
            rows: 0,
            columns,
            depth: Depth::Bit,
            nonzeros: 0,
        }
    }

    pub(super) fn add(&mut self, row: Row) {
        self.rows += 1;
        self.nonzeros += row.nonzeros();
        if self.depth < row.stored_depth() {
            self.depth = self.depth.max(row.depth());
        }
    }

    /// Dense rows are the faster to copy, so sparse ones must halve the size.
    pub(super) fn best(self) -> Layout {
        self.sparse_if_smaller_by(2)
    }

    /// The layout in which to go on adding rows. The gap between the two thresholds means that the
    /// matrix doubles between one change to sparse and the next, so all changes take linear time.
    pub(super) fn after(self, current: Layout) -> Layout {
        match current {
            Layout::Dense(_) => self.best(),
            Layout::Sparse(_) => self.sparse_if_smaller_by(1),
        }
    }

    pub(super) fn bytes(self, layout: Layout) -> u64 {
        let rows = self.rows as u64;
        let columns = self.columns as u64;
        let sparse = |entry_bytes: u64| 8 * (rows + 1) + entry_bytes * self.nonzeros;
        match layout {
            Layout::Dense(Depth::Bit) => rows.saturating_mul(columns.div_ceil(8)),
            Layout::Dense(Depth::Byte) => rows.saturating_mul(columns),
            Layout::Dense(Depth::Float) => rows.saturating_mul(4 * columns),
            Layout::Sparse(Depth::Bit) => sparse(4),
            Layout::Sparse(Depth::Byte) => sparse(5),
            Layout::Sparse(Depth::Float) => sparse(8),
        }
    }

    fn sparse_if_smaller_by(self, factor: u64) -> Layout {
        let sparse = Layout::Sparse(self.depth);
        let dense = Layout::Dense(self.depth);
        let is_smaller = factor * self.bytes(sparse) <= self.bytes(dense);
        match is_smaller && u32::try_from(self.columns).is_ok() {
            true => sparse,
            false => dense,
        }
    }
}
