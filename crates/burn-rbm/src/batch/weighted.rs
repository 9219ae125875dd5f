//! Data whose rows have weights, and sums over such rows.

use std::iter::zip;
use std::num::NonZeroUsize;
use std::ops::Range;

use burn::Tensor;
use burn::tensor::Device;

use super::{Bits, Chunk, Examples, RowWeights, require_order};
use crate::error::require_size;
use crate::tensors::values;
use crate::{Result, Team};

/// A data set with [a weight for each row](Examples::weights).
///
/// ```
/// use burn_rbm::{Backend, RbmConfig, RowWeights, Weighted, burn::Tensor};
///
/// let device = Backend::default().device()?;
/// let rbm = RbmConfig::new(2, 3).init(&device)?;
/// let repeated = Tensor::<2>::from_floats([[1., 0.], [1., 0.], [1., 1.]], &device);
/// let distinct = Tensor::<2>::from_floats([[1., 0.], [1., 1.]], &device);
/// let counts = RowWeights::new([2, 1])?;
/// assert_eq!(rbm.base_rates(&Weighted::new(&distinct, &counts)?)?, rbm.base_rates(&repeated)?);
/// # Ok::<(), burn_rbm::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Weighted<'a> {
    data: &'a dyn Examples,
    weights: &'a RowWeights,
}

impl<'a> Weighted<'a> {
    /// The same rows, with these `weights` in place of any that they had. A
    /// [stream](Examples::stream) is refused, since its rows have no places.
    pub fn new(data: &'a dyn Examples, weights: &'a RowWeights) -> Result<Self> {
        require_fit(data, weights)?;
        Ok(Self { data, weights })
    }
}

impl Examples for Weighted<'_> {
    fn dims(&self) -> [usize; 2] {
        self.data.dims()
    }

    fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
        self.data.batch(rows, device)
    }

    fn bits(&self, rows: &[usize]) -> Option<Result<Bits>> {
        self.data.bits(rows)
    }

    fn is_fixed(&self) -> bool {
        self.data.is_fixed()
    }

    fn has_gaps(&self) -> bool {
        self.data.has_gaps()
    }

    fn weights(&self) -> Option<&RowWeights> {
        Some(self.weights)
    }

    fn block_rows(&self) -> Option<NonZeroUsize> {
        self.data.block_rows()
    }

    fn team(&self) -> Team {
        self.data.team()
    }
}

fn require_fit(data: &dyn Examples, weights: &RowWeights) -> Result<()> {
    require_size("row weights", data.dims()[0], weights.values().len())?;
    require_order(data)
}

/// The data's weights, which are checked against its rows, since implementors are users.
pub(crate) fn weights_of(data: &dyn Examples) -> Result<Option<&RowWeights>> {
    let fitting = |weights| require_fit(data, weights).map(|()| weights);
    data.weights().map(fitting).transpose()
}

/// The number of rows in an epoch of `data`.
pub(crate) fn epoch_rows(data: &dyn Examples) -> usize {
    data.weights()
        .map_or(data.dims()[0], RowWeights::epoch_rows)
}

/// The weights of some consecutive rows, which are 1 each for data that has none.
#[derive(Clone, Copy)]
pub(crate) struct Weighing<'a> {
    weights: Option<&'a [f64]>,
    rows: usize,
}

impl<'a> Weighing<'a> {
    /// Of all the rows of `data`.
    pub(crate) fn of(data: &'a dyn Examples) -> Result<Self> {
        Ok(Self {
            weights: weights_of(data)?.map(RowWeights::values),
            rows: data.dims()[0],
        })
    }

    /// Of some of these `rows`.
    pub(crate) fn within(self, rows: Range<usize>) -> Self {
        Self {
            rows: rows.len(),
            weights: self.weights.map(|weights| &weights[rows]),
        }
    }

    /// Each of the `chunks` of a pass over these rows, with its own weights.
    pub(crate) fn along<C: Chunk, I: Iterator<Item = Result<C>>>(
        mut self,
        chunks: I,
    ) -> impl Iterator<Item = Result<(C, Self)>> + use<'a, C, I> {
        chunks.map(move |chunk| {
            let chunk = chunk?;
            let rows = chunk.height();
            let rest = self.weights.as_mut();
            let weights = rest.and_then(|rest| rest.split_off(..rows));
            Ok((chunk, Self { weights, rows }))
        })
    }

    /// `None` for data without weights.
    pub(crate) fn given(self) -> Option<&'a [f64]> {
        self.weights
    }

    pub(crate) fn each(self) -> impl Iterator<Item = f64> + use<'a> {
        (0..self.rows).map(move |row| self.weights.map_or(1.0, |weights| weights[row]))
    }

    /// What a weighted sum over the rows is divided by to give their mean.
    pub(crate) fn total(self) -> f64 {
        self.weights
            .map_or(self.rows as f64, |weights| weights.iter().sum())
    }

    /// Each row's item with its weight, unless that is zero.
    pub(crate) fn present<I: IntoIterator>(
        self,
        items: I,
    ) -> impl Iterator<Item = (I::Item, f64)> + use<'a, I> {
        zip(items, self.each()).filter(|(_, weight)| *weight > 0.0)
    }

    /// The weighted sum of a term for each row.
    pub(crate) fn sum(self, terms: impl IntoIterator<Item = impl Into<f64>>) -> f64 {
        let terms = self.present(terms);
        terms.map(|(term, weight)| term.into() * weight).sum()
    }

    /// The same for terms in a tensor.
    pub(crate) fn sum_of(self, terms: Tensor<1>) -> f64 {
        self.sum(values(terms))
    }

    pub(crate) fn mean(self, terms: impl IntoIterator<Item = impl Into<f64>>) -> f64 {
        self.sum(terms) / self.total()
    }
}
