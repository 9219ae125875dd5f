//! The numbers of [`Noise::uniforms`], computed on the device that uses them.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use burn::Tensor;
use burn::tensor::{DType, Device, FloatDType, Int, TensorData};
use burn_rbm_kernels::Noise;

use crate::Backend;
use crate::tensors::tensor;

/// Unsigned 32-bit integers, whose arithmetic wraps.
type Words = Tensor<2, Int>;

#[derive(Debug)]
pub(super) struct Uniforms {
    device: Device,
    /// For each shape of one row or one column, `0, 1, 2, …`, so that it is uploaded once.
    counters: Mutex<HashMap<[usize; 2], Words>>,
}

impl Uniforms {
    pub(super) fn new(device: &Device) -> Self {
        Self {
            device: device.clone(),
            counters: Mutex::default(),
        }
    }

    /// On a GPU they are operations, which fuse with those that use them and take no memory.
    pub(super) fn of(&self, noise: Noise, dims: [usize; 2]) -> Tensor<2> {
        if Backend::is_cpu(&self.device) || !self.device.supports_dtype(DType::U32) {
            return tensor(noise.uniforms(dims), dims, &self.device);
        }
        let [rows, columns] = [[dims[0], 1], [1, dims[1]]].map(|dims| self.counter(dims));
        hash(noise, rows, columns)
    }

    fn counter(&self, dims: [usize; 2]) -> Words {
        let upload = || {
            let values = (0..dims[0] * dims[1]).map(|index| index as u32).collect();
            Words::from_data(TensorData::new(values, dims), (&self.device, DType::U32))
        };
        let mut counters = self.counters.lock().unwrap_or_else(PoisonError::into_inner);
        counters.entry(dims).or_insert_with(upload).clone()
    }
}

/// The key enters as scalars, which are arguments of a kernel and no part of its source.
///
/// A fused kernel holds 65 operations at most, and the host pays for each at every launch. So this
/// is the kernels' formula less what cancels: their mixer is `fold ∘ scramble ∘ fold`, and
/// `fold(fold(x) ^ key) = x ^ fold(key)`.
fn hash(noise: Noise, rows: Words, columns: Words) -> Tensor<2> {
    let [low, high] = noise.halves();
    let folded_high = high ^ (high >> Noise::OUTER_SHIFT);
    let inner = scramble(fold(rows + low));
    let offset = fold(scramble(inner.bitwise_xor_scalar(folded_high)));
    let folded_key = scramble(fold(offset.clone() + high));

    let inner = scramble(fold(columns + offset));
    let bits = fold(scramble(inner.bitwise_xor(folded_key)));
    let whole = bits.bitwise_right_shift_scalar(Noise::SPARE_BITS);
    whole.cast(FloatDType::F32) * Noise::SPACING
}

fn fold(words: Words) -> Words {
    xor_shift(words, Noise::OUTER_SHIFT)
}

fn scramble(words: Words) -> Words {
    let [first, second] = Noise::MULTIPLIERS;
    xor_shift(words * first, Noise::INNER_SHIFT) * second
}

fn xor_shift(words: Words, shift: u32) -> Words {
    let shifted = words.clone().bitwise_right_shift_scalar(shift);
    words.bitwise_xor(shifted)
}
