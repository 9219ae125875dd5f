//! An epoch's batches, on the device that trains.

use std::iter;
use std::rc::Rc;

use burn::Tensor;
use burn::tensor::kind::Basic;
use burn::tensor::{DType, Device, Int, TensorData};

use super::blocks::BlockShuffle;
use crate::examples::{chunks, fetch, recut};
use crate::gpu::largest_buffer;
use crate::random::Stream;
use crate::{Backend, Batches, Examples, Generator, Result};

/// Sizes in `f32` values.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// Of the data that is copied to a device.
    pub(super) total: usize,
    /// Of one tensor of that copy.
    pub(super) buffer: usize,
    /// Of the batches that are gathered at once, unless one alone is larger.
    pub(super) window: usize,
}

impl Limits {
    /// 1 GiB, 64 MiB and 32 MiB, unless the device's buffers are smaller.
    fn of(device: &Device) -> Self {
        let largest = largest_buffer(device);
        Self {
            total: 1 << 28,
            buffer: largest.min(1 << 24),
            window: largest.min(1 << 23),
        }
    }
}

/// Batches, each with the numbers of its rows. Those of a stream are not known, and are empty.
type NumberedBatches<'d> = Box<dyn Iterator<Item = Result<(Vec<usize>, Tensor<2>)>> + 'd>;

/// A data set in a new order for each epoch.
pub(crate) struct Feed<'d> {
    data: &'d dyn Examples,
    device: Device,
    source: Source<'d>,
    shuffler: Generator,
}

impl<'d> Feed<'d> {
    pub(crate) fn new(data: &'d dyn Examples, device: &Device, seed: u64) -> Result<Self> {
        Ok(Self {
            data,
            device: device.clone(),
            source: Source::new(data, device, Limits::of(device))?,
            shuffler: Generator::stream(seed, Stream::Shuffle),
        })
    }

    /// The number of batches in an epoch.
    pub(crate) fn steps(&self, size: usize) -> usize {
        self.data.dims()[0].div_ceil(size)
    }

    pub(super) fn rows(&self) -> usize {
        self.data.dims()[0]
    }

    /// The batches of the epoch at `index`, but for those that are `done`. They borrow the data, but
    /// not the feed.
    pub(super) fn epoch(&self, index: usize, size: usize, done: usize) -> NumberedBatches<'d> {
        if let Some(batches) = recut(self.data, size, &self.device) {
            let rest = batches
                .enumerate()
                .filter(move |(position, batch)| *position >= done || batch.is_err());
            return Box::new(rest.map(|(_, batch)| Ok((Vec::new(), batch?))));
        }
        let mut shuffler = self.shuffler.clone().after(index as u64);
        if let Some(block_rows) = self.data.block_rows() {
            let generator = Generator::new(shuffler.noise().bits());
            let shuffle = BlockShuffle::new(self.data, block_rows, size, generator, &self.device);
            return Box::new(shuffle.after(done));
        }
        let mut order = shuffler.permutation(self.rows());
        order.drain(..done.saturating_mul(size).min(order.len()));
        if order.is_empty() {
            return Box::new(iter::empty());
        }
        let batches = self.source.batches(order.clone(), size);
        let mut order = order.into_iter();
        Box::new(batches.map(move |batch| Ok((order.by_ref().take(size).collect(), batch?))))
    }
}

pub(super) enum Source<'d> {
    /// Each batch is asked of the data.
    Asked(&'d dyn Examples, Device),
    /// The data is on the device.
    Resident(Rc<Strips>),
}

impl<'d> Source<'d> {
    pub(super) fn new(data: &'d dyn Examples, device: &Device, limits: Limits) -> Result<Self> {
        let [rows, columns] = data.dims();
        let fits =
            rows.saturating_mul(columns) <= limits.total && rows.max(columns) <= limits.buffer;
        let is_kept = fits && data.is_fixed() && data.block_rows().is_none();
        Ok(if is_kept && !Backend::is_cpu(device) {
            Self::Resident(Rc::new(Strips::upload(data, device, limits)?))
        } else {
            Self::Asked(data, device.clone())
        })
    }

    /// The rows of `order`, `size` at a time.
    pub(super) fn batches(&self, order: Vec<usize>, size: usize) -> Batches<'d> {
        match self {
            Self::Asked(data, device) => {
                let (data, device) = (*data, device.clone());
                Box::new((0..order.len()).step_by(size).map(move |first| {
                    let rows = &order[first..];
                    fetch(data, &rows[..size.min(rows.len())], &device)
                }))
            }
            Self::Resident(strips) => Box::new(strips.clone().batches(&order, size).map(Ok)),
        }
    }
}

/// A matrix cut into strips of columns, so that each strip has its part of any row.
pub(super) struct Strips {
    strips: Vec<Tensor<2>>,
    device: Device,
    window_rows: usize,
}

impl Strips {
    fn upload(data: &dyn Examples, device: &Device, limits: Limits) -> Result<Self> {
        let [rows, columns] = data.dims();
        let chunks = chunks(data, columns, device)?;
        let width = limits.buffer / rows;
        let mut strips: Vec<_> = ((0..columns).step_by(width))
            .map(|first| Tensor::zeros([rows, width.min(columns - first)], (device, DType::F32)))
            .collect();
        let mut done = 0;
        for chunk in chunks {
            let chunk = chunk?;
            let place = done..done + chunk.dims()[0];
            done = place.end;
            strips = iter::zip(strips, chunk.split(width, 1))
                .map(|(strip, part)| strip.slice_assign([place.clone()], part))
                .collect();
        }
        Ok(Self {
            strips,
            device: device.clone(),
            window_rows: limits.window / columns,
        })
    }

    /// Gathers many batches at once. Each is then a slice, which is a view if it is aligned.
    fn batches(
        self: Rc<Self>,
        order: &[usize],
        size: usize,
    ) -> impl Iterator<Item = Tensor<2>> + use<> {
        let size = size.min(order.len());
        let window = (self.window_rows / size).max(1) * size;
        let rows = order.iter().map(|&row| row as i32).collect();
        let order = Tensor::<1, Int>::from_data(TensorData::new(rows, [order.len()]), &self.device);
        pieces(order, window).flat_map(move |rows| {
            let parts = (self.strips.iter()).map(|strip| strip.clone().select(0, rows.clone()));
            pieces(Tensor::cat(parts.collect(), 1), size)
        })
    }
}

/// [`Tensor::split`] along the rows, but each piece is cut when it is wanted.
fn pieces<const D: usize, K: Basic>(
    tensor: Tensor<D, K>,
    height: usize,
) -> impl Iterator<Item = Tensor<D, K>> {
    let rows = tensor.dims()[0];
    ((0..rows).step_by(height))
        .map(move |first| tensor.clone().narrow(0, first, height.min(rows - first)))
}
