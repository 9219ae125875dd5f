//! The unit of storage and of arithmetic: 64 aligned floats.

use bytemuck::{Pod, Zeroable};

/// Floats in a [`Line`]. One `u64` marks which of them are not zero.
pub(crate) const WIDTH: usize = 64;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Line(pub(crate) [f32; WIDTH]);

impl Line {
    pub(crate) const ZERO: Self = Self([0.0; WIDTH]);

    #[inline(always)]
    pub(crate) fn from_fn(value: impl Fn(usize) -> f32) -> Self {
        let mut line = Self::ZERO;
        for (index, out) in line.0.iter_mut().enumerate() {
            *out = value(index);
        }
        line
    }

    /// At most 64 values, and then zeros.
    #[inline(always)]
    pub(crate) fn padded(values: &[f32]) -> Self {
        let mut line = Self::ZERO;
        line.0[..values.len()].copy_from_slice(values);
        line
    }

    /// Value `i` is bit `i`.
    #[inline(always)]
    pub(crate) fn from_bits(mask: u64) -> Self {
        // Two 32-bit halves keep the bits as wide as the floats, which lets this vectorize.
        let mut line = Self::ZERO;
        let halves = [mask as u32, (mask >> 32) as u32];
        for (values, half) in line.0.chunks_exact_mut(32).zip(halves) {
            for (bit, value) in values.iter_mut().enumerate() {
                *value = if half & 1 << bit == 0 { 0.0 } else { 1.0 };
            }
        }
        line
    }

    #[inline(always)]
    pub(crate) fn sum(lines: &[Self]) -> Self {
        let mut sum = Self::ZERO;
        for line in lines {
            sum.add_scaled(line, 1.0);
        }
        sum
    }

    #[inline(always)]
    pub(crate) fn add_scaled(&mut self, other: &Self, scale: f32) {
        for (sum, value) in self.0.iter_mut().zip(&other.0) {
            *sum += scale * value;
        }
    }
}

/// Bit `i` is `test(i)`.
#[inline(always)]
pub(crate) fn mask_where(test: impl Fn(usize) -> bool) -> u64 {
    let mut halves = [0u32; 2];
    for (index, half) in halves.iter_mut().enumerate() {
        for bit in 0..32 {
            *half |= if test(32 * index + bit) { 1 << bit } else { 0 };
        }
    }
    u64::from(halves[0]) | u64::from(halves[1]) << 32
}

/// The places of the bits that are set, from the lowest up.
#[inline(always)]
pub fn ones(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (mask != 0).then(|| mask.trailing_zeros() as usize % WIDTH);
        mask &= mask.wrapping_sub(1);
        place
    })
}

/// How many bits are set in all.
#[inline(always)]
pub(crate) fn count(masks: impl IntoIterator<Item = u64>) -> usize {
    let mut count = 0;
    for mask in masks {
        count += mask.count_ones() as usize;
    }
    count
}

/// A mask of the lowest `count` bits, for `count` in `1..=WIDTH`.
#[inline(always)]
pub(crate) fn low_bits(count: usize) -> u64 {
    u64::MAX >> (WIDTH - count)
}
