//! Setting some training rows aside, for a run that has no validation data.

use burn::Tensor;
use burn::tensor::Device;

use crate::batch::{fetch, require_order};
use crate::{Examples, Generator, Result};

/// One row in so many is held out.
const PARTS: usize = 5;
const FEWEST_ROWS: usize = 50;

/// The rows to train on and those held out, unless the data has none to spare or is a stream.
pub(super) fn split(data: &dyn Examples, seed: u64) -> Option<[Part<'_>; 2]> {
    let [count, _] = data.dims();
    if count < FEWEST_ROWS || require_order(data).is_err() {
        return None;
    }
    let mut held = Generator::new(seed).permutation(count);
    let kept = held.split_off(count / PARTS);
    Some([kept, held].map(|rows| Part { data, rows }))
}

/// Some rows of a data set.
pub(super) struct Part<'a> {
    data: &'a dyn Examples,
    rows: Vec<usize>,
}

impl Part<'_> {
    /// Its own among the `classes` of the whole data set.
    pub(super) fn among(&self, classes: &[usize]) -> Vec<usize> {
        self.rows.iter().map(|&row| classes[row]).collect()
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
}
