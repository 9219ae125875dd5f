//! Random rows that stand for a whole data set.

use burn::Tensor;
use burn::tensor::Device;

use super::{Examples, RowWeights, fetch, weights_of};
use crate::random::Stream;
use crate::{Error, Generator, Result};

/// A sample has at most this many rows, and values.
const SAMPLE_ROWS: usize = 1000;
const SAMPLE_VALUES: usize = 1 << 23;

/// The most rows of a sample. `width` is the widest row the caller makes of them.
fn sample_size(examples: &dyn Examples, width: usize) -> usize {
    let [_, columns] = examples.dims();
    (SAMPLE_VALUES / columns.max(width).max(1)).clamp(1, SAMPLE_ROWS)
}

/// Up to `most` random rows that count alike, so that a heavy row comes more than once.
pub(crate) fn choose_rows(
    examples: &dyn Examples,
    most: usize,
    mut generator: Generator,
) -> Result<Vec<usize>> {
    let Some(weights) = weights_of(examples)? else {
        return Ok(generator.choose(most, examples.dims()[0]));
    };
    // Counts come out exactly where they fit. Other weights are matched better by more draws.
    let mut count = weights.epoch_rows();
    if !weights.are_counts() {
        count = count.max(most);
    }
    let rows = weights.repeated(count, &generator);
    let places = generator.choose(most, count);
    Ok(places.into_iter().map(|place| rows[place]).collect())
}

/// Random rows that count alike. `width` is the widest row the caller makes of them.
pub(crate) fn sample(
    examples: &dyn Examples,
    width: usize,
    seed: u64,
    device: &Device,
) -> Result<Tensor<2>> {
    if examples.dims().contains(&0) {
        return Err(Error::Empty);
    }
    let generator = Generator::stream(seed, Stream::Monitor);
    let rows = choose_rows(examples, sample_size(examples, width), generator)?;
    fetch(examples, &rows, device)
}

/// A sample in memory whose means are exactly those of the data, if that has few enough rows.
pub(crate) struct Sample {
    /// Each row's place in the data.
    pub(crate) numbers: Vec<usize>,
    pub(crate) rows: Tensor<2>,
    weights: Option<RowWeights>,
    has_gaps: bool,
}

impl Sample {
    /// Without weights it has the rows of [`sample`].
    pub(crate) fn new(
        data: &dyn Examples,
        width: usize,
        seed: u64,
        device: &Device,
    ) -> Result<Self> {
        let generator = Generator::stream(seed, Stream::Monitor);
        let (numbers, weights) = representatives(data, sample_size(data, width), generator)?;
        Ok(Self {
            rows: fetch(data, &numbers, device)?,
            has_gaps: data.has_gaps(),
            numbers,
            weights,
        })
    }
}

impl Examples for Sample {
    fn dims(&self) -> [usize; 2] {
        self.rows.dims()
    }

    fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
        self.rows.batch(rows, device)
    }

    fn is_fixed(&self) -> bool {
        true
    }

    fn has_gaps(&self) -> bool {
        self.has_gaps
    }

    fn weights(&self) -> Option<&RowWeights> {
        self.weights.as_ref()
    }
}

/// All the rows with their weights, if no more than `most` are present, and else [`choose_rows`].
pub(crate) fn representatives(
    data: &dyn Examples,
    most: usize,
    generator: Generator,
) -> Result<(Vec<usize>, Option<RowWeights>)> {
    let Some(weights) = weights_of(data)?.filter(|weights| weights.present() <= most) else {
        return Ok((choose_rows(data, most, generator)?, None));
    };
    let rows = Vec::from_iter(weights.present_rows());
    let weights = weights.select(&rows)?;
    Ok((rows, Some(weights)))
}
