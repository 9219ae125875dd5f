//! A burn `DataLoader` as [`Examples`], and as a loader of tensors.

use std::iter::once_with;
use std::sync::Arc;

use burn::Tensor;
use burn::data::dataloader::{DataLoader, DataLoaderIterator, Progress};
use burn::data::dataset::DatasetError;
use burn::tensor::Device;

use crate::batch::{require_rows, spans};
use crate::{Batches, Error, Examples, Result};

type Select<O> = Arc<dyn Fn(O) -> Tensor<2> + Send + Sync>;

/// The part of a loader's batches that a model takes: a row for each item.
///
/// As [`Examples`] it is a [stream](Examples::stream): each pass takes the loader's own order and
/// augmentation, and a trainer cuts the rows into batches of its own size. It is also a
/// `DataLoader` of tensors, for a [`Trainee`](super::Trainee).
pub struct LoaderRows<O> {
    loader: Arc<dyn DataLoader<O>>,
    select: Select<O>,
    columns: usize,
}

impl<O: 'static> LoaderRows<O> {
    /// `select` takes the rows out of a batch. It is tried on the first, to learn their width.
    pub fn new(
        loader: Arc<dyn DataLoader<O>>,
        select: impl Fn(O) -> Tensor<2> + Send + Sync + 'static,
    ) -> Result<Self> {
        let first = loader.iter().next().ok_or(Error::Empty)?;
        Ok(Self {
            columns: select(first.map_err(unreadable)?).dims()[1],
            select: Arc::new(select),
            loader,
        })
    }

    fn over(&self, loader: Arc<dyn DataLoader<O>>) -> Arc<dyn DataLoader<Tensor<2>>> {
        Arc::new(Self {
            loader,
            select: self.select.clone(),
            columns: self.columns,
        })
    }
}

fn unreadable(error: DatasetError) -> Error {
    Error::Examples(error.into())
}

impl<O: 'static> Examples for LoaderRows<O> {
    fn dims(&self) -> [usize; 2] {
        [self.loader.num_items(), self.columns]
    }

    /// The rows at these places of a new pass, which it costs.
    fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
        require_rows(rows, self.loader.num_items())?;
        let mut sorted = rows.to_vec();
        sorted.sort_unstable();
        let (mut left, mut parts) = (&sorted[..], Vec::new());
        let mut spans = spans(self, 1, device)?;
        while let Some(span) = left.first().and_then(|_| spans.next()) {
            let (first, count) = (
                span.rows.start,
                left.partition_point(|&row| row < span.rows.end),
            );
            let chunk = span.read(self, device)?;
            let wanted = Vec::from_iter(left[..count].iter().map(|row| row - first));
            parts.extend(
                (count > 0)
                    .then(|| chunk.batch(&wanted, device))
                    .transpose()?,
            );
            left = &left[count..];
        }
        let places = rows
            .iter()
            .map(|row| sorted.partition_point(|other| other < row));
        Tensor::cat(parts, 0).batch(&Vec::from_iter(places), device)
    }

    fn stream(&self) -> Option<Batches<'_>> {
        let batches = once_with(|| self.iter()).flatten();
        Some(Box::new(batches.map(|batch| batch.map_err(unreadable))))
    }
}

impl<O: 'static> DataLoader<Tensor<2>> for LoaderRows<O> {
    fn iter<'a>(&'a self) -> Box<dyn DataLoaderIterator<Tensor<2>> + 'a> {
        Box::new(Selected(self.loader.iter(), &self.select))
    }

    fn num_items(&self) -> usize {
        self.loader.num_items()
    }

    fn to_device(&self, device: &Device) -> Arc<dyn DataLoader<Tensor<2>>> {
        self.over(self.loader.to_device(device))
    }

    fn slice(&self, start: usize, end: usize) -> Arc<dyn DataLoader<Tensor<2>>> {
        self.over(self.loader.slice(start, end))
    }
}

struct Selected<'a, O>(Box<dyn DataLoaderIterator<O> + 'a>, &'a Select<O>);

impl<O> Iterator for Selected<'_, O> {
    type Item = Result<Tensor<2>, DatasetError>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.0.next()?.map(&**self.1))
    }
}

impl<O> DataLoaderIterator<Tensor<2>> for Selected<'_, O> {
    fn progress(&self) -> Progress {
        self.0.progress()
    }
}
