//! Tensors to plain values, and back.

use burn::Tensor;
use burn::module::Param;
use burn::nn::Linear;
use burn::tensor::{DType, Device, TensorData};

use crate::{Backend, Result};

#[cfg(test)]
thread_local! {
    /// How often this thread has read a tensor back from its device.
    pub(crate) static READS: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

/// An `f32` tensor of row-major values.
pub(crate) fn tensor<const D: usize>(
    values: Vec<f32>,
    dims: [usize; D],
    device: &Device,
) -> Tensor<D> {
    Tensor::from_data(TensorData::new(values, dims), (device, DType::F32))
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
    #[cfg(test)]
    READS.set(READS.get() + 1);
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

/// The position of the highest score.
pub(crate) fn highest<'a>(scores: impl Iterator<Item = &'a f32>) -> usize {
    scores
        .enumerate()
        .max_by(|a, b| a.1.total_cmp(b.1))
        .map_or(0, |(position, _)| position)
}

/// The position of each row's highest score.
pub(crate) fn likeliest(scores: Tensor<2>) -> Vec<usize> {
    let [_, classes] = scores.dims();
    let scores = values(scores);
    let rows = scores.chunks_exact(classes);
    rows.map(|row| highest(row.iter())).collect()
}

/// `ln Σ exp(values)`.
pub(crate) fn log_sum_exp(values: &[f64]) -> f64 {
    let largest = values.iter().copied().fold(f64::MIN, f64::max);
    let sum: f64 = values.iter().map(|value| (value - largest).exp()).sum();
    largest + sum.ln()
}

/// `(Σw)² / Σw²`: how many equal weights these are worth.
pub(crate) fn effective_sample_size(logs: &[f64]) -> f64 {
    let doubled: Vec<f64> = logs.iter().map(|log| 2.0 * log).collect();
    (2.0 * log_sum_exp(logs) - log_sum_exp(&doubled)).exp()
}

/// A layer's bias as one row, in its graph. It is zeros for a layer that has none.
pub(crate) fn bias_of(layer: &Linear) -> Tensor<2> {
    match &layer.bias {
        Some(bias) => bias.val().unsqueeze(),
        None => layer.weight.val().narrow(0, 0, 1).zeros_like(),
    }
}

/// The parameter with its id, device, precision and autodiff state, and another value.
pub(crate) fn replace<const D: usize>(
    parameter: Param<Tensor<D>>,
    value: Tensor<D>,
) -> Param<Tensor<D>> {
    parameter.map(|old| {
        let value = value
            .without_autodiff()
            .to_device(&old.device().without_autodiff())
            .cast(old.dtype());
        if old.is_autodiff() {
            value.autodiff().set_require_grad(old.is_require_grad())
        } else {
            value
        }
    })
}
