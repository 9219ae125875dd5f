//! Setting some training rows aside, for a run that has no validation data.

use burn::Tensor;
use burn::tensor::Device;

use crate::batch::{epoch_rows, fetch, require_order};
use crate::{Examples, Generator, Labelled, Result, RowWeights};

/// One row in so many is held out.
const PARTS: usize = 5;
const FEWEST_ROWS: usize = 50;

/// The rows to train on and those held out, unless the data has none to spare or is a stream.
pub(super) fn split(data: &dyn Examples, seed: u64) -> Option<[Part<'_>; 2]> {
    split_with(data, seed, |generator| {
        let rows = match data.weights() {
            Some(weights) => Vec::from_iter(weights.present_rows()),
            None => Vec::from_iter(0..data.dims()[0]),
        };
        let order = generator.permutation(rows.len());
        let mut held = Vec::from_iter(order.into_iter().map(|place| rows[place]));
        [held.split_off(rows.len() / PARTS), held]
    })
}

/// The same, with the same share of each class in both.
pub(super) fn split_by_class(data: Labelled<'_>, seed: u64) -> Option<[Part<'_>; 2]> {
    split_with(data.examples, seed, |generator| {
        data.stratified(1.0 / PARTS as f64, generator)
    })
}

/// Counts are split as their rows would be. Other rows are as `choose` says.
fn split_with(
    data: &dyn Examples,
    seed: u64,
    choose: impl FnOnce(&mut Generator) -> [Vec<usize>; 2],
) -> Option<[Part<'_>; 2]> {
    if epoch_rows(data) < FEWEST_ROWS || require_order(data).is_err() {
        return None;
    }
    let generator = &mut Generator::new(seed);
    let part = |rows: Vec<usize>, weights: Option<&RowWeights>| {
        let weights = weights.map(|all| all.select(&rows)).transpose().ok()?;
        Some(Part {
            data,
            rows,
            weights,
        })
    };
    let weights = data.weights();
    if let Some(parts) = weights.and_then(|all| all.split_counts(1.0 / PARTS as f64, generator)) {
        let [kept, held] = parts.map(|own| part(own.present_rows().collect(), Some(&own)));
        return Some([kept?, held?]);
    }
    let [kept, held] = choose(generator);
    if held.is_empty() {
        return None;
    }
    Some([part(kept, weights)?, part(held, weights)?])
}

/// Some rows of a data set.
pub(super) struct Part<'a> {
    data: &'a dyn Examples,
    pub(super) rows: Vec<usize>,
    weights: Option<RowWeights>,
}

impl Part<'_> {
    /// Its own among the `labels` of the whole data set.
    pub(super) fn among<T: Copy>(&self, labels: &[T]) -> Vec<T> {
        self.rows.iter().map(|&row| labels[row]).collect()
    }
}

impl Examples for Part<'_> {
    fn dims(&self) -> [usize; 2] {
        [self.rows.len(), self.data.dims()[1]]
    }

    fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
        let rows = Vec::from_iter(rows.iter().map(|&row| self.rows[row]));
        fetch(self.data, &rows, device)
    }

    fn is_fixed(&self) -> bool {
        self.data.is_fixed()
    }

    fn weights(&self) -> Option<&RowWeights> {
        self.weights.as_ref()
    }
}
