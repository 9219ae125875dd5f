//! Watching a run between epochs.

use burn::Tensor;

use crate::examples::{fetch, values};
use crate::model::{Machine, Parameters};
use crate::primitives::Primitives;
use crate::random::Stream;
use crate::{Examples, Generator, Result};

/// The training rows that each epoch is measured on: at most this many rows, and values.
const SAMPLE_ROWS: usize = 1000;
const SAMPLE_VALUES: usize = 1 << 23;

/// A logistic unit saturates at inputs of 20. No model that still learns has a parameter this big.
const LARGEST_SANE: f32 = 1e4;

/// A fixed random sample of the training rows.
pub(super) fn sample<P: Primitives>(
    machine: &Machine<P>,
    data: &dyn Examples,
    seed: u64,
) -> Result<Tensor<2>> {
    let [visible, hidden] = machine.ops.dims(&machine.parameters.weight);
    let mut rows = Generator::stream(seed, Stream::Monitor).permutation(data.dims()[0]);
    rows.truncate((SAMPLE_VALUES / visible.max(hidden)).clamp(1, SAMPLE_ROWS));
    fetch(data, &rows, machine.ops.device())
}

/// Whether a parameter is NaN or absurdly large.
pub(super) fn has_diverged(parameters: &Parameters<Tensor<2>>) -> bool {
    let is_sane = |tensor| {
        values(tensor)
            .iter()
            .all(|value| value.abs() < LARGEST_SANE)
    };
    !parameters.clone().into_array().into_iter().all(is_sane)
}
