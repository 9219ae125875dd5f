//! The trait, and passes over a data set.

use std::ops::Range;

use burn::Tensor;
use burn::tensor::{DType, Device, Int, TensorData};

use crate::error::require_size;
use crate::{Backend, Error, Result};

/// A pass over a data set takes about this many values at a time: what fits a CPU's cache, and
/// what keeps a GPU busy.
const CPU_CHUNK: usize = 1 << 17;
const GPU_CHUNK: usize = 1 << 22;

/// Wide rows outgrow the cache anyway, and this many pay for a pass over the weights.
const WIDE_CHUNK_ROWS: usize = 48;

/// A data set that hands out rows on request.
///
/// A `Tensor<2>` is one. Implement it to keep data in a compact form of your own, such as bytes.
pub trait Examples {
    /// `[rows, columns]`.
    fn dims(&self) -> [usize; 2];

    /// The given rows, in the given order, as a tensor on `device`.
    fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>>;

    /// Whether a row has the same values whenever it is asked for. A trainer may then keep a copy
    /// of the data on a GPU. Otherwise, and by default, it asks for each batch.
    fn is_fixed(&self) -> bool {
        false
    }
}

impl Examples for Tensor<2> {
    fn dims(&self) -> [usize; 2] {
        Tensor::dims(self)
    }

    fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
        let [count, _] = self.dims();
        let last = rows.iter().max().ok_or(Error::Empty)?;
        if *last >= count {
            return Err(Error::Shape {
                what: "rows or more",
                expected: last.saturating_add(1),
                found: count,
            });
        }
        let source = self.clone().without_autodiff();
        let indices = TensorData::new(rows.iter().map(|&row| row as i64).collect(), [rows.len()]);
        let indices = Tensor::<1, Int>::from_data(indices, &source.device());
        Ok(source.select(0, indices).to_device(device))
    }

    fn is_fixed(&self) -> bool {
        true
    }
}

/// A batch in `f32` outside any graph, whose shape is checked, since implementors are users.
pub(crate) fn fetch(examples: &dyn Examples, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
    let batch = examples.batch(rows, device)?.without_autodiff();
    require_size("rows in a batch", rows.len(), batch.dims()[0])?;
    require_size("columns in a batch", examples.dims()[1], batch.dims()[1])?;
    Ok(batch.to_device(device).cast(DType::F32))
}

/// All the rows in order, a chunk at a time. `width` is the widest row the caller makes of them.
pub(crate) fn chunks<'a>(
    examples: &'a dyn Examples,
    width: usize,
    device: &Device,
) -> Result<impl Iterator<Item = Result<Tensor<2>>> + use<'a>> {
    let (spans, device) = (spans(examples, width, device)?, device.clone());
    Ok(spans.map(move |rows| fetch(examples, &Vec::from_iter(rows), &device)))
}

/// The rows of each of the [`chunks`].
pub(crate) fn spans(
    examples: &dyn Examples,
    width: usize,
    device: &Device,
) -> Result<impl Iterator<Item = Range<usize>> + use<>> {
    let [rows, columns] = examples.dims();
    if rows == 0 || columns == 0 {
        return Err(Error::Empty);
    }
    let fitting = |values: usize| (values / columns.max(width)).clamp(1, 4096);
    let height = match Backend::is_cpu(device) {
        true => fitting(CPU_CHUNK).max(fitting(GPU_CHUNK).min(WIDE_CHUNK_ROWS)),
        false => fitting(GPU_CHUNK),
    };
    Ok(((0..rows).step_by(height)).map(move |first| first..rows.min(first + height)))
}

/// A tensor's values in row-major order.
pub(crate) fn values<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    with_values(tensor, <[f32]>::to_vec)
}

/// Lends [`values`] to `read`, which on the CPU spares copying them.
pub(crate) fn with_values<const D: usize, R>(
    tensor: Tensor<D>,
    read: impl FnOnce(&[f32]) -> R,
) -> R {
    lend(&tensor.into_data(), read)
}

fn lend<R>(data: &TensorData, read: impl FnOnce(&[f32]) -> R) -> R {
    match data.as_slice() {
        Ok(values) => read(values),
        Err(_) => read(&data.iter().collect::<Vec<f32>>()),
    }
}

/// [`with_values`] for an `f32` batch that is needed afterwards, if `check` accepts it.
pub(crate) fn checked(
    batch: Tensor<2>,
    check: impl FnOnce(&[f32]) -> Result<()>,
) -> Result<Tensor<2>> {
    let device = batch.device();
    if !Backend::is_cpu(&device) {
        return with_values(batch.clone(), check).map(|()| batch);
    }
    // Reading a clone would copy the values.
    let data = batch.into_data();
    lend(&data, check)?;
    Ok(Tensor::from_data(data, (&device, DType::F32)))
}

/// The sum of a tensor's values, in `f64`.
pub(crate) fn total<const D: usize>(tensor: Tensor<D>) -> f64 {
    values(tensor).into_iter().map(f64::from).sum()
}

/// An `f32` tensor of row-major values.
pub(crate) fn tensor<const D: usize>(
    values: Vec<f32>,
    dims: [usize; D],
    device: &Device,
) -> Tensor<D> {
    Tensor::from_data(TensorData::new(values, dims), (device, DType::F32))
}
