//! Rows of floats that stay in the memory of whoever lent them.

use std::sync::OnceLock;

use bytes::Bytes;

use super::summary::Summary;

pub(super) struct Lent {
    /// Finite and aligned `f32` values, row after row.
    values: Bytes,
    columns: usize,
    /// The places of its rows among those, unless it has all of them.
    chosen: Option<Vec<usize>>,
    summary: OnceLock<Summary>,
}

impl Lent {
    /// `None` if the values are not aligned or not finite. Zeros and ones are not lent either: as
    /// bits they take a 32nd of the room, and train faster.
    pub(super) fn new(values: &Bytes, columns: usize) -> Option<Self> {
        let floats: &[f32] = bytemuck::try_cast_slice(values).ok()?;
        // These tests have no early exit within a block, so that they vectorize.
        let all = |test: fn(f32) -> bool| {
            let passes = |block: &[f32]| block.iter().fold(true, |all, &value| all & test(value));
            floats.chunks(1024).all(passes)
        };
        let is_suited = !all(|value| (value == 0.0) | (value == 1.0)) && all(f32::is_finite);
        is_suited.then(|| Self {
            values: values.clone(),
            columns,
            chosen: None,
            summary: OnceLock::new(),
        })
    }

    pub(super) fn rows(&self) -> usize {
        let all = self.floats().len() / self.columns;
        self.chosen.as_ref().map_or(all, Vec::len)
    }

    #[inline]
    pub(super) fn row(&self, row: usize) -> &[f32] {
        &self.floats()[self.place(row) * self.columns..][..self.columns]
    }

    pub(super) fn select(&self, rows: impl Iterator<Item = usize>) -> Self {
        Self {
            values: self.values.clone(),
            columns: self.columns,
            chosen: Some(rows.map(|row| self.place(row)).collect()),
            summary: OnceLock::new(),
        }
    }

    pub(super) fn summary(&self) -> Summary {
        *self.summary.get_or_init(|| {
            let rows = (0..self.rows()).map(|row| Summary::of_floats(self.row(row)));
            rows.reduce(Summary::join).unwrap_or(Summary::of_ones(0))
        })
    }

    #[inline]
    fn place(&self, row: usize) -> usize {
        self.chosen.as_ref().map_or(row, |chosen| chosen[row])
    }

    #[inline]
    fn floats(&self) -> &[f32] {
        bytemuck::cast_slice(&self.values)
    }
}
