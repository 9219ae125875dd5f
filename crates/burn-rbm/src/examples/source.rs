//! The trait, and passes over a data set.

use burn::Tensor;
use burn::tensor::{DType, Device, Int, TensorData};

use crate::error::require_size;
use crate::{Error, Result};

/// A pass over a data set takes about this many values at a time, which fit a CPU's cache.
const CHUNK_VALUES: usize = 1 << 20;

/// A data set that hands out rows on request.
///
/// A `Tensor<2>` is one. Implement it to keep data in a compact form of your own, such as bytes.
pub trait Examples {
    /// `[rows, columns]`.
    fn dims(&self) -> [usize; 2];

    /// The given rows, in the given order, as a tensor on `device`.
    fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>>;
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
    let [rows, columns] = examples.dims();
    if rows == 0 || columns == 0 {
        return Err(Error::Empty);
    }
    let height = (CHUNK_VALUES / columns.max(width)).clamp(16, 4096);
    let device = device.clone();
    Ok((0..rows).step_by(height).map(move |first| {
        fetch(
            examples,
            &(first..rows.min(first + height)).collect::<Vec<_>>(),
            &device,
        )
    }))
}

/// A tensor's values in row-major order.
pub(crate) fn values<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    let data = tensor.into_data();
    match data.as_slice() {
        Ok(values) => values.to_vec(),
        Err(_) => data.iter().collect(),
    }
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
