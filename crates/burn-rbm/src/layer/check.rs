//! Refusing data that a model's units cannot take.

use std::iter::from_fn;
use std::ops::Range;

use burn::Tensor;
use burn::tensor::Device;

use super::{Units, Values, VisibleLayer};
use crate::batch::{PartialRows, Rows, Span, spans, spans_within};
use crate::error::require_size;
use crate::tensors::checked;
use crate::{Bits, Error, Examples, Result};

/// How far from 1 the probabilities of a group's levels may sum.
const SUM_TOLERANCE: f32 = 1e-3;

impl VisibleLayer {
    pub(crate) fn check(&self, data: &dyn Examples, wanted: Values, device: &Device) -> Result<()> {
        (self.checked_share(data, wanted, device)?).try_for_each(|chunk| chunk.map(drop))
    }

    /// [`checked_batches`](Self::checked_batches) of this rank's share of the rows.
    pub(super) fn checked_share<'a>(
        &'a self,
        data: &'a dyn Examples,
        wanted: Values,
        device: &Device,
    ) -> Result<impl Iterator<Item = Result<Rows>> + use<'a>> {
        require_size("columns", self.width(), data.dims()[1])?;
        let device = device.clone().without_autodiff();
        let spans = spans_within(data, data.team().share(data.dims()[0]), 0, &device)?;
        Ok(spans.map(move |span| self.checked_rows(data, span, wanted, &device)))
    }

    /// [`checked_batches`](Self::checked_batches), as tensors.
    pub(crate) fn checked_chunks<'a>(
        &'a self,
        data: &'a dyn Examples,
        wanted: Values,
        width: usize,
        device: &Device,
    ) -> Result<impl Iterator<Item = Result<Tensor<2>>> + use<'a>> {
        let device = device.clone().without_autodiff();
        let batches = self.checked_batches(data, wanted, width, &device)?;
        Ok(batches.map(move |rows| Ok(rows?.into_tensor(&device))))
    }

    /// Chunks that have each been checked, for work that needs only one pass. Bits stay bits, and a
    /// gap stays NaN.
    pub(crate) fn checked_batches<'a>(
        &'a self,
        data: &'a dyn Examples,
        wanted: Values,
        width: usize,
        device: &Device,
    ) -> Result<impl Iterator<Item = Result<Rows>> + use<'a>> {
        require_size("columns", self.width(), data.dims()[1])?;
        let device = device.clone().without_autodiff();
        let spans = spans(data, width, &device)?;
        Ok(spans.map(move |span| self.checked_rows(data, span, wanted, &device)))
    }

    /// One of the [`checked_batches`](Self::checked_batches).
    pub(crate) fn checked_rows(
        &self,
        data: &dyn Examples,
        span: Span,
        wanted: Values,
        device: &Device,
    ) -> Result<Rows> {
        let first_row = span.rows.start;
        let batch = match span.read_rows(data, device)? {
            Rows::Bits(bits) if self.are_states(&bits) => return Ok(Rows::Bits(bits)),
            rows => rows.into_tensor(device),
        };
        let batch = match (data.has_gaps(), wanted) {
            (false, _) => checked(batch, |values| self.check_values(values, wanted, first_row)),
            (true, Values::Partial) => checked(batch, |values| {
                self.check_values(&self.without_gaps(values), wanted, first_row)
            }),
            (true, _) => Err(Error::Gaps),
        };
        batch.map(Rows::Dense)
    }

    /// Whether all its units are binary or in groups, and each row has one unit of each group on.
    fn are_states(&self, bits: &Bits) -> bool {
        let groups = self.groups();
        let is_one_hot = |ones: &mut dyn Iterator<Item = usize>| {
            let mut ones = ones.peekable();
            groups.iter().all(|group| {
                while ones.next_if(|&unit| unit < group.start).is_some() {}
                from_fn(|| ones.next_if(|&unit| unit < group.end)).count() == 1
            })
        };
        self.has_only_probabilities() && bits.ones().all(|mut ones| is_one_hot(&mut ones))
    }

    /// The rows with a state in place of each variable that is missing as a whole.
    fn without_gaps(&self, values: &[f32]) -> Vec<f32> {
        let mut values = values.to_vec();
        for row in values.chunks_exact_mut(self.width()) {
            for (units, span) in self.variables() {
                if row[span.clone()].iter().all(|value| value.is_nan()) {
                    row[span.clone()].fill(0.0);
                    units.variable().set_state(0, &mut row[span]);
                }
            }
        }
        values
    }

    /// Refuses a categorical group of which only a part is known.
    pub(crate) fn check_gaps(&self, rows: &PartialRows) -> Result<()> {
        for (row, gaps) in rows.gaps().chunks(self.width()).enumerate() {
            let is_mixed = |group: &&Range<usize>| {
                gaps[(*group).clone()]
                    .iter()
                    .any(|&gap| gap != gaps[group.start])
            };
            if let Some(columns) = self.groups().iter().find(is_mixed).cloned() {
                return Err(Error::NotOneHot {
                    row,
                    columns,
                    sum: f32::NAN,
                });
            }
        }
        Ok(())
    }

    /// Whether one row holds probabilities.
    pub(crate) fn takes(&self, row: &[f32]) -> bool {
        self.check_values(row, Values::Means, 0).is_ok()
    }

    fn check_values(&self, values: &[f32], wanted: Values, first_row: usize) -> Result<()> {
        let width = self.width();
        if !self.has_only_probabilities() {
            for (row, values) in (first_row..).zip(values.chunks_exact(width)) {
                for (units, span) in self.spans() {
                    let place = |index| (row, span.start + index);
                    units
                        .variable()
                        .check(&values[span.clone()], wanted, &place)?;
                }
            }
        } else {
            let place = |index| (first_row + index / width, index % width);
            Units::Bernoulli.variable().check(values, wanted, &place)?;
        }
        for (row, values) in values.chunks_exact(self.width()).enumerate() {
            for group in self.groups() {
                let sum: f32 = values[group.clone()].iter().sum();
                if (sum - 1.0).abs() > SUM_TOLERANCE {
                    let row = first_row + row;
                    let columns = group.clone();
                    return Err(Error::NotOneHot { row, columns, sum });
                }
            }
        }
        Ok(())
    }
}
