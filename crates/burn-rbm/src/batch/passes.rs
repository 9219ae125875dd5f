//! Passes over a data set.

use std::iter::{from_fn, repeat_with};
use std::ops::Range;

use burn::Tensor;
use burn::tensor::{DType, Device};

use super::{Batches, Examples, Rows, fetch, fetch_rows, require_order};
use crate::error::require_size;
use crate::{Backend, Error, Result};

/// A pass over a data set takes about this many values at a time: what fits a CPU's cache, and
/// what keeps a GPU busy.
const CPU_CHUNK: usize = 1 << 17;
const GPU_CHUNK: usize = 1 << 22;

/// Wide rows outgrow the cache anyway, and this many pay for a pass over the weights.
const WIDE_CHUNK_ROWS: usize = 48;

/// Some rows of a pass. Unless the data is a stream, they are not read until they are wanted.
pub(crate) struct Span {
    pub(crate) rows: Range<usize>,
    streamed: Option<Result<Tensor<2>>>,
}

impl Span {
    pub(crate) fn read(self, examples: &dyn Examples, device: &Device) -> Result<Tensor<2>> {
        (self.streamed).unwrap_or_else(|| fetch(examples, &Vec::from_iter(self.rows), device))
    }

    /// The same, but as bits where the data has them and no gaps.
    pub(crate) fn read_rows(self, examples: &dyn Examples, device: &Device) -> Result<Rows> {
        match self.streamed.is_some() || examples.has_gaps() {
            true => self.read(examples, device).map(Rows::Dense),
            false => fetch_rows(examples, &Vec::from_iter(self.rows), device),
        }
    }
}

/// All the rows in order, a chunk at a time. `width` is the widest row the caller makes of them.
pub(crate) fn chunks<'a>(
    examples: &'a dyn Examples,
    width: usize,
    device: &Device,
) -> Result<impl Iterator<Item = Result<Tensor<2>>> + use<'a>> {
    let spans = spans(examples, width, device)?;
    let device = device.clone();
    Ok(spans.map(move |span| span.read(examples, &device)))
}

/// The rows of each of the [`chunks`].
pub(crate) fn spans<'a>(
    examples: &'a dyn Examples,
    width: usize,
    device: &Device,
) -> Result<impl Iterator<Item = Span> + use<'a>> {
    spans_within(examples, 0..examples.dims()[0], width, device)
}

/// The same for some of the `rows`, such as a rank's share.
pub(crate) fn spans_within<'a>(
    examples: &'a dyn Examples,
    rows: Range<usize>,
    width: usize,
    device: &Device,
) -> Result<impl Iterator<Item = Span> + use<'a>> {
    let [total, columns] = examples.dims();
    if rows.len() < total {
        require_order(examples)?;
    }
    if total == 0 || columns == 0 {
        return Err(Error::Empty);
    }
    let fitting = |values: usize| (values / columns.max(width)).clamp(1, 4096);
    let height = match Backend::is_cpu(device) {
        true => fitting(CPU_CHUNK).max(fitting(GPU_CHUNK).min(WIDE_CHUNK_ROWS)),
        false => fitting(GPU_CHUNK),
    };
    let mut stream = recut(examples, height, device);
    let streamed = repeat_with(move || stream.as_mut().and_then(Iterator::next));
    let firsts = rows.clone().step_by(height);
    Ok(firsts.zip(streamed).map(move |(first, streamed)| Span {
        rows: first..rows.end.min(first + height),
        streamed,
    }))
}

/// One pass of data that is a [stream](Examples::stream), in batches of `height` rows.
pub(crate) fn recut<'a>(
    examples: &'a dyn Examples,
    height: usize,
    device: &Device,
) -> Option<Batches<'a>> {
    let mut stream = examples.stream()?.fuse();
    let device = device.clone();
    let [total, columns] = examples.dims();
    let mut parts = Vec::new();
    let mut seen = 0;
    let mut done = 0usize;
    let mut cut = move |done: usize, end: usize| {
        // The last batch reads on to the end, where rows that were not announced would show.
        while seen < end || (end == total && seen == total) {
            let Some(batch) = stream.next().transpose()? else {
                break;
            };
            require_size("columns in a batch", columns, batch.dims()[1])?;
            seen += batch.dims()[0];
            let batch = (batch.dims()[0] > 0).then_some(batch.without_autodiff());
            parts.extend(batch.map(|batch| batch.to_device(&device).cast(DType::F32)));
        }
        if seen < end || seen > total {
            require_size("rows in a pass over the data", total, seen)?;
        }
        let rows = Tensor::cat(std::mem::take(&mut parts), 0);
        parts.extend((seen > end).then(|| rows.clone().narrow(0, end - done, seen - end)));
        Ok(rows.narrow(0, 0, end - done))
    };
    Some(Box::new(from_fn(move || {
        let first = done;
        done = first.saturating_add(height).min(total);
        (first < total).then(|| cut(first, done))
    })))
}

/// Some rows of a pass, as they are read.
pub(crate) trait Chunk {
    fn height(&self) -> usize;
}

impl Chunk for Tensor<2> {
    fn height(&self) -> usize {
        self.dims()[0]
    }
}

impl Chunk for Rows {
    fn height(&self) -> usize {
        self.dims()[0]
    }
}
