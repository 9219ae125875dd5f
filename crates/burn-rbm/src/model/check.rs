//! Refusing data that a model's units cannot take.

use burn::Tensor;
use burn::tensor::Device;

use super::{Units, VisibleLayer};
use crate::error::require_size;
use crate::examples::{Span, checked, spans};
use crate::{Error, Examples, Result};

/// How far from 1 the probabilities of a group's levels may sum.
const SUM_TOLERANCE: f32 = 1e-3;

/// What a row must hold for its binary and categorical units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Values {
    /// States, or their probabilities.
    Means,
    /// The same, or NaN if the data [has gaps](Examples::has_gaps).
    Partial,
    /// States alone, as a likelihood needs.
    States,
}

impl VisibleLayer {
    pub(crate) fn check(&self, data: &dyn Examples, wanted: Values, device: &Device) -> Result<()> {
        (self.checked_chunks(data, wanted, 0, device)?).try_for_each(|chunk| chunk.map(drop))
    }

    /// Chunks that have each been checked, for work that needs only one pass.
    pub(crate) fn checked_chunks<'a>(
        &'a self,
        data: &'a dyn Examples,
        wanted: Values,
        width: usize,
        device: &Device,
    ) -> Result<impl Iterator<Item = Result<Tensor<2>>> + use<'a>> {
        require_size("columns", self.width(), data.dims()[1])?;
        let device = device.clone().without_autodiff();
        let spans = spans(data, width, &device)?;
        Ok(spans.map(move |span| self.checked_rows(data, span, wanted, &device)))
    }

    /// One of the [`checked_chunks`](Self::checked_chunks).
    pub(super) fn checked_rows(
        &self,
        data: &dyn Examples,
        span: Span,
        wanted: Values,
        device: &Device,
    ) -> Result<Tensor<2>> {
        let (first_row, batch) = (span.rows.start, span.read(data, device)?);
        match (data.has_gaps(), wanted) {
            (false, _) => checked(batch, |values| self.check_values(values, wanted, first_row)),
            (true, Values::Partial) => checked(batch, |values| {
                self.check_values(&self.without_gaps(values), wanted, first_row)
            }),
            (true, _) => Err(Error::Gaps),
        }
    }

    /// The rows with a state in place of each variable that is missing as a whole.
    fn without_gaps(&self, values: &[f32]) -> Vec<f32> {
        let mut values = values.to_vec();
        for row in values.chunks_exact_mut(self.width()) {
            for (_, span) in self.variables() {
                if row[span.clone()].iter().all(|value| value.is_nan()) {
                    row[span.clone()].fill(0.0);
                    row[span.start] = 1.0;
                }
            }
        }
        values
    }

    /// Whether one row holds probabilities.
    pub(crate) fn takes(&self, row: &[f32]) -> bool {
        self.check_values(row, Values::Means, 0).is_ok()
    }

    fn check_values(&self, values: &[f32], wanted: Values, first_row: usize) -> Result<()> {
        let width = self.width();
        if self.has(Units::Gaussian) {
            for (row, values) in (first_row..).zip(values.chunks_exact(width)) {
                for (units, span) in self.spans() {
                    let place = |index| (row, span.start + index);
                    check_run(units, &values[span.clone()], wanted, place)?;
                }
            }
        } else {
            let place = |index| (first_row + index / width, index % width);
            check_run(Units::Bernoulli, values, wanted, place)?;
        }
        for (row, values) in values.chunks_exact(self.width()).enumerate() {
            for group in self.groups() {
                let sum: f32 = values[group.clone()].iter().sum();
                if (sum - 1.0).abs() > SUM_TOLERANCE {
                    let (row, columns) = (first_row + row, group.clone());
                    return Err(Error::NotOneHot { row, columns, sum });
                }
            }
        }
        Ok(())
    }
}

/// `place` gives the row and the column of an index.
fn check_run(
    units: Units,
    values: &[f32],
    wanted: Values,
    place: impl Fn(usize) -> (usize, usize),
) -> Result<()> {
    let locate = |index: usize| (place(index), values[index]);
    if units == Units::Gaussian {
        return match first_without(values, f32::is_finite).map(locate) {
            Some(((row, column), value)) => Err(Error::NotReal { row, column, value }),
            None => Ok(()),
        };
    }
    if let Some(index) = first_without(values, |value| (0.0..=1.0).contains(&value)) {
        let ((row, column), value) = locate(index);
        return Err(Error::OutOfRange { row, column, value });
    }
    if wanted == Values::States
        && let Some(index) = first_without(values, |value| value == 0.0 || value == 1.0)
    {
        let ((row, column), value) = locate(index);
        return Err(Error::NotBinary { row, column, value });
    }
    Ok(())
}

fn first_without(values: &[f32], property: impl Fn(f32) -> bool) -> Option<usize> {
    // The first pass has no early exit, so that it vectorizes.
    if values
        .iter()
        .fold(true, |all, &value| all & property(value))
    {
        return None;
    }
    values.iter().position(|&value| !property(value))
}
