//! The unit of storage and of arithmetic: 64 aligned floats.

use bytemuck::{Pod, Zeroable};

/// Floats in a [`Line`]. One `u64` marks which of them are not zero.
pub(crate) const WIDTH: usize = 64;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Line(pub(crate) [f32; WIDTH]);

impl Line {
    pub(crate) const ZERO: Self = Self([0.0; WIDTH]);

    /// Bit `i` is set where value `i` is not zero.
    #[inline(always)]
    pub(crate) fn nonzeros(&self) -> u64 {
        // Two 32-bit halves keep the bits as wide as the floats, which lets this vectorize.
        let mut halves = [0u32; 2];
        for (half, values) in halves.iter_mut().zip(self.0.chunks_exact(32)) {
            for (bit, &value) in values.iter().enumerate() {
                *half |= if value == 0.0 { 0 } else { 1 << bit };
            }
        }
        u64::from(halves[0]) | u64::from(halves[1]) << 32
    }

    /// Whether every value is zero or one.
    #[inline(always)]
    pub(crate) fn is_binary(&self) -> bool {
        let mut others = 0u32;
        for &value in &self.0 {
            others |= u32::from(value != 0.0) & u32::from(value != 1.0);
        }
        others == 0
    }

    /// The sum of the values, taken pairwise.
    #[inline(always)]
    pub(crate) fn total(mut self) -> f32 {
        for half in [32, 16, 8, 4, 2, 1] {
            for index in 0..half {
                self.0[index] += self.0[index + half];
            }
        }
        self.0[0]
    }

    #[inline(always)]
    pub(crate) fn add_scaled(&mut self, other: &Self, scale: f32) {
        for (sum, value) in self.0.iter_mut().zip(&other.0) {
            *sum += scale * value;
        }
    }
}

/// A mask of the lowest `count` bits, for `count` in `1..=WIDTH`.
#[inline(always)]
pub(crate) fn low_bits(count: usize) -> u64 {
    u64::MAX >> (WIDTH - count)
}
