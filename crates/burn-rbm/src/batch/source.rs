//! The trait of a data set.

use std::num::NonZeroUsize;

use burn::Tensor;
use burn::tensor::{DType, Device, Int, TensorData};

use super::{Bits, RowWeights, Rows};
use crate::error::require_size;
use crate::{Backend, Error, Result, Team};

/// Batches of any height, one after the other.
pub type Batches<'a> = Box<dyn Iterator<Item = Result<Tensor<2>>> + 'a>;

/// A data set that hands out rows on request.
///
/// A `Tensor<2>` is one. Implement it to keep data in a compact form of your own, such as bytes.
pub trait Examples {
    /// `[rows, columns]`.
    fn dims(&self) -> [usize; 2];

    /// The given rows, in the given order, as a tensor on `device`.
    fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>>;

    /// For data that is held as bits: the same rows in that form. A step on the CPU then takes these.
    fn bits(&self, _rows: &[usize]) -> Option<Result<Bits>> {
        None
    }

    /// Whether a row has the same values whenever it is asked for. A trainer may then keep a copy
    /// of the data on a GPU. Otherwise, and by default, it asks for each batch.
    fn is_fixed(&self) -> bool {
        false
    }

    /// Whether NaN stands for a missing value. In a categorical group, all units must then be NaN or
    /// none. Such data can train an RBM, be [filled](crate::Simulator::impute), and have a
    /// [likelihood](crate::LikelihoodEstimator::measure).
    fn has_gaps(&self) -> bool {
        false
    }

    /// How much each row counts in every mean: of a measure, of the base rates, and of the gradient.
    /// Training draws each epoch's rows in proportion to them. A [stream](Self::stream) can have none.
    fn weights(&self) -> Option<&RowWeights> {
        None
    }

    /// For data that comes only in an order of its own, as a loader's does: a new pass over all its
    /// rows. Training and measuring then take such passes, and ask for a [`batch`](Self::batch) only
    /// as a sample. It should do no work until it is read.
    fn stream(&self) -> Option<Batches<'_>> {
        None
    }

    /// For data that is slow to read out of order, as a file on a disk is: how many consecutive rows
    /// are worth one read. Training then asks for such blocks in a random order, and shuffles the
    /// rows of 256 blocks at a time. It takes shorter blocks if those would exceed 128 MiB as `f32`.
    fn block_rows(&self) -> Option<NonZeroUsize> {
        None
    }

    /// The processes that train on it together; see [`Distributed`](crate::Distributed). They also
    /// share the passes that check it and that fit its base rates.
    fn team(&self) -> Team {
        Team::default()
    }
}

impl Examples for Tensor<2> {
    fn dims(&self) -> [usize; 2] {
        Tensor::dims(self)
    }

    fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
        require_rows(rows, self.dims()[0])?;
        let source = self.clone().without_autodiff();
        let indices = TensorData::new(rows.iter().map(|&row| row as i64).collect(), [rows.len()]);
        let indices = Tensor::<1, Int>::from_data(indices, &source.device());
        Ok(source.select(0, indices).to_device(device))
    }

    fn is_fixed(&self) -> bool {
        true
    }
}

macro_rules! examples_behind {
    ($($pointer:ty),*) => {$(
        impl<T: Examples + ?Sized> Examples for $pointer {
            fn dims(&self) -> [usize; 2] {
                T::dims(self)
            }

            fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
                T::batch(self, rows, device)
            }

            fn bits(&self, rows: &[usize]) -> Option<Result<Bits>> {
                T::bits(self, rows)
            }

            fn is_fixed(&self) -> bool {
                T::is_fixed(self)
            }

            fn has_gaps(&self) -> bool {
                T::has_gaps(self)
            }

            fn weights(&self) -> Option<&RowWeights> {
                T::weights(self)
            }

            fn stream(&self) -> Option<Batches<'_>> {
                T::stream(self)
            }

            fn block_rows(&self) -> Option<NonZeroUsize> {
                T::block_rows(self)
            }

            fn team(&self) -> Team {
                T::team(self)
            }
        }
    )*};
}

examples_behind!(&T, Box<T>, std::sync::Arc<T>);

/// A batch in `f32` outside any graph, whose shape is checked, since implementors are users.
pub(crate) fn fetch(examples: &dyn Examples, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
    let batch = examples.batch(rows, device)?.without_autodiff();
    require_size("rows in a batch", rows.len(), batch.dims()[0])?;
    require_size("columns in a batch", examples.dims()[1], batch.dims()[1])?;
    Ok(batch.to_device(device).cast(DType::F32))
}

/// [`fetch`], but as bits where the data has them and the device takes them.
pub(crate) fn fetch_rows(examples: &dyn Examples, rows: &[usize], device: &Device) -> Result<Rows> {
    let Some(bits) = Backend::is_cpu(device)
        .then(|| examples.bits(rows))
        .flatten()
    else {
        return fetch(examples, rows, device).map(Rows::Dense);
    };
    let bits = bits?;
    require_size("rows in a batch", rows.len(), bits.dims()[0])?;
    require_size("columns in a batch", examples.dims()[1], bits.dims()[1])?;
    Ok(Rows::Bits(bits))
}

/// Refuses a request for no rows, or for rows beyond the `count` that there are.
pub(crate) fn require_rows(rows: &[usize], count: usize) -> Result<()> {
    let last = *rows.iter().max().ok_or(Error::Empty)?;
    if last < count {
        return Ok(());
    }
    Err(Error::Shape {
        what: "rows or more",
        expected: last.saturating_add(1),
        found: count,
    })
}

/// Refuses a stream, for work that must find a row again.
pub(crate) fn require_order(examples: &dyn Examples) -> Result<()> {
    match examples.stream() {
        Some(_) => Err(Error::Unordered),
        None => Ok(()),
    }
}
