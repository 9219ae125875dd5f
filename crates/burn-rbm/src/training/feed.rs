//! An epoch's batches, on the device that trains.

use std::iter;
use std::rc::Rc;

use burn::Tensor;
use burn::tensor::kind::Basic;
use burn::tensor::{DType, Device, Int, TensorData};

use super::blocks::BlockShuffle;
use crate::batch::{
    Labels, OneHot, PartialRows, Rows, chunks, epoch_rows, fetch_rows, recut, weights_of,
};
use crate::gpu::largest_buffer;
use crate::random::Stream;
use crate::{Backend, Batch, Examples, Generator, Result, RowWeights, Team};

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

/// Rows, each with its number unless they are of a stream.
type NumberedRows<'d> = Box<dyn Iterator<Item = Result<(Option<Vec<usize>>, Rows)>> + 'd>;

/// A data set in a new order for each epoch. Rows with weights are drawn in proportion to them, so
/// that a step treats all its rows alike, and a heavy row makes no step larger than another.
pub(crate) struct Feed<'d> {
    data: &'d dyn Examples,
    weights: Option<&'d RowWeights>,
    device: Device,
    source: Source<'d>,
    classes: Option<&'d [usize]>,
    /// The classes one-hot, if they are on the device beside the data.
    resident_labels: Option<Rc<Strips>>,
    shuffler: Generator,
}

impl<'d> Feed<'d> {
    pub(crate) fn new(data: &'d dyn Examples, device: &Device, seed: u64) -> Result<Self> {
        Ok(Self {
            data,
            weights: weights_of(data)?,
            device: device.clone(),
            source: Source::new(data, device, Limits::of(device))?,
            classes: None,
            resident_labels: None,
            shuffler: Generator::stream(seed, Stream::Shuffle),
        })
    }

    pub(crate) fn with_labels(mut self, labels: OneHot<'d>) -> Result<Self> {
        self.classes = Some(labels.classes);
        if let Source::Resident(_) = self.source
            && let Source::Resident(strips) =
                Source::new(&labels, &self.device, Limits::of(&self.device))?
        {
            self.resident_labels = Some(strips);
        }
        Ok(self)
    }

    /// The number of batches in an epoch.
    pub(crate) fn steps(&self, size: usize) -> usize {
        self.rows().div_ceil(size)
    }

    pub(super) fn team(&self) -> Team {
        self.data.team()
    }

    /// Those of an epoch.
    pub(super) fn rows(&self) -> usize {
        epoch_rows(self.data)
    }

    /// The batches of the epoch at `index`, but for those that are `done`. They borrow the data, but
    /// not the feed.
    pub(super) fn epoch(
        &self,
        index: usize,
        size: usize,
        done: usize,
    ) -> impl Iterator<Item = Result<Batch>> + use<'d> {
        let mut shuffler = self.shuffler.clone().after(index as u64);
        let mut resident_labels = None;
        let rows: NumberedRows<'d> = if let Some(batches) = recut(self.data, size, &self.device) {
            let batches = batches.enumerate();
            let rest = batches.filter(move |(position, batch)| *position >= done || batch.is_err());
            Box::new(rest.map(|(_, batch)| Ok((None, Rows::Dense(batch?)))))
        } else if let Some(block_rows) = self.data.block_rows() {
            let generator = Generator::new(shuffler.noise().bits());
            let shuffle = BlockShuffle::new(self.data, block_rows, size, generator, &self.device);
            let batches = shuffle.after(done);
            Box::new(batches.map(|batch| batch.map(|(numbers, rows)| (Some(numbers), rows))))
        } else {
            let mut order = match self.weights {
                Some(weights) => weights.draw(self.rows(), &mut shuffler),
                None => shuffler.permutation(self.rows()),
            };
            order.drain(..done.saturating_mul(size).min(order.len()));
            let labels = self.resident_labels.clone().filter(|_| !order.is_empty());
            resident_labels = labels.map(|strips| strips.batches(&order, size));
            self.source.batches(order, size)
        };
        let classes = self.classes;
        let has_gaps = self.data.has_gaps();
        rows.map(move |rows| {
            let (numbers, rows) = rows?;
            let labels = match resident_labels.as_mut() {
                Some(labels) => labels.next().map(Labels::OneHot),
                None => classes.zip(numbers.as_ref()).map(|(classes, numbers)| {
                    Labels::Classes(numbers.iter().map(|&row| classes[row]).collect())
                }),
            };
            let rows = match rows {
                Rows::Dense(rows) if has_gaps => Rows::Partial(PartialRows::new(rows)),
                rows => rows,
            };
            Ok(Batch {
                rows,
                labels,
                numbers,
                weights: None,
            })
        })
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
    pub(super) fn batches(&self, order: Vec<usize>, size: usize) -> NumberedRows<'d> {
        if order.is_empty() {
            return Box::new(iter::empty());
        }
        let mut rest = order.clone().into_iter();
        let numbers = iter::repeat_with(move || Vec::from_iter(rest.by_ref().take(size)));
        let numbers = numbers.take(order.len().div_ceil(size));
        match self {
            Self::Asked(data, device) => {
                let data = *data;
                let device = device.clone();
                Box::new(numbers.map(move |numbers| {
                    let rows = fetch_rows(data, &numbers, &device)?;
                    Ok((Some(numbers), rows))
                }))
            }
            Self::Resident(strips) => {
                let batches = numbers.zip(strips.clone().batches(&order, size));
                Box::new(batches.map(|(numbers, rows)| Ok((Some(numbers), Rows::Dense(rows)))))
            }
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
