//! Rows of which only some values are known.

use std::iter::zip;

use burn::Tensor;

use crate::tensors::values;

/// Users write a gap as NaN. Past this type's constructor no value is NaN.
#[derive(Clone, Debug)]
pub(crate) struct PartialRows {
    /// With 0 in each gap.
    values: Vec<f32>,
    gaps: Vec<bool>,
    width: usize,
}

/// One of them.
#[derive(Clone, Copy)]
pub(crate) struct PartialRow<'a> {
    values: &'a [f32],
    gaps: &'a [bool],
}

impl PartialRows {
    /// From rows with NaN in their gaps.
    pub(crate) fn new(rows: Tensor<2>) -> Self {
        let [_, width] = rows.dims();
        let cells = values(rows).into_iter();
        Self::of_cells(cells.map(|value| (!value.is_nan()).then_some(value)), width)
    }

    /// Row after row, with `None` for a gap.
    pub(crate) fn of_cells(cells: impl Iterator<Item = Option<f32>>, width: usize) -> Self {
        let parts = cells.map(|cell| (cell.unwrap_or(0.0), cell.is_none()));
        let (values, gaps) = parts.unzip();
        Self {
            values,
            gaps,
            width,
        }
    }

    pub(crate) fn of_rows<'a>(rows: impl Iterator<Item = PartialRow<'a>>, width: usize) -> Self {
        Self::of_cells(rows.flat_map(PartialRow::cells), width)
    }

    pub(crate) fn dims(&self) -> [usize; 2] {
        [self.values.len() / self.width, self.width]
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = PartialRow<'_>> + Clone {
        let rows = zip(self.values.chunks(self.width), self.gaps.chunks(self.width));
        rows.map(|(values, gaps)| PartialRow { values, gaps })
    }

    /// All the values, with 0 in each gap.
    pub(crate) fn values(&self) -> &[f32] {
        &self.values
    }

    pub(crate) fn gaps(&self) -> &[bool] {
        &self.gaps
    }

    pub(crate) fn has_gaps(&self) -> bool {
        self.gaps.contains(&true)
    }

    /// The known values, and those of `fills` in the gaps. One row of fills serves every row.
    pub(crate) fn filled(&self, fills: &[f32]) -> Vec<f32> {
        let cells = self.rows().flat_map(PartialRow::cells);
        let pairs = zip(cells, fills.iter().cycle());
        pairs.map(|(cell, &fill)| cell.unwrap_or(fill)).collect()
    }

    /// These rows, in this order.
    pub(super) fn select(&self, rows: &[usize]) -> Self {
        let all = Vec::from_iter(self.rows());
        Self::of_rows(rows.iter().map(|&row| all[row]), self.width)
    }

    /// Each row followed by the same row of `other`, or by its only row.
    pub(crate) fn beside(&self, other: &Self) -> Self {
        let pairs = zip(self.rows(), other.rows().cycle());
        let cells = pairs.flat_map(|(left, right)| left.cells().chain(right.cells()));
        Self::of_cells(cells, self.width + other.width)
    }
}

impl<'a> PartialRow<'a> {
    /// Each value, or `None` for a gap.
    pub(crate) fn cells(self) -> impl Iterator<Item = Option<f32>> + use<'a> {
        zip(self.values, self.gaps).map(|(&value, &is_gap)| (!is_gap).then_some(value))
    }

    /// With 0 in each gap.
    pub(crate) fn values(self) -> &'a [f32] {
        self.values
    }

    pub(crate) fn gaps(self) -> &'a [bool] {
        self.gaps
    }

    pub(crate) fn width(self) -> usize {
        self.values.len()
    }

    pub(crate) fn has_gaps(self) -> bool {
        self.gaps.contains(&true)
    }

    /// What a whole `row` has where this one has gaps.
    pub(crate) fn take_from(self, row: &[f32]) -> Box<[f32]> {
        let pairs = zip(row, self.gaps).filter(|(_, is_gap)| **is_gap);
        pairs.map(|(&value, _)| value).collect()
    }

    /// The inverse of [`take_from`](Self::take_from).
    pub(crate) fn put_into(self, row: &mut [f32], fills: &[f32]) {
        let places = zip(row, self.gaps).filter(|(_, is_gap)| **is_gap);
        for ((value, _), &fill) in zip(places, fills) {
            *value = fill;
        }
    }
}
