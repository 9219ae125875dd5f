//! What a matrix holds, in the terms that decide which units can model it.

use super::bits;
use super::bytes::{self, FIRST_WHOLE};

/// The range and kind of a matrix's values. Every number is 0 for a matrix without rows.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Summary {
    min: f32,
    max: f32,
    all_integers: bool,
    nonzero: u64,
    above_one: u64,
}

impl Summary {
    /// The smallest value.
    pub fn min(&self) -> f32 {
        self.min
    }

    /// The largest value.
    pub fn max(&self) -> f32 {
        self.max
    }

    /// Whether no value has a fractional part.
    pub fn all_integers(&self) -> bool {
        self.all_integers
    }

    /// How many values are not 0.
    pub fn nonzero(&self) -> u64 {
        self.nonzero
    }

    /// How many values are greater than 1.
    pub fn above_one(&self) -> u64 {
        self.above_one
    }

    pub(super) fn of_bits(packed: &[u8], cells: u64) -> Self {
        Self::of_ones(bits::count(packed)).among_zeros(cells)
    }

    pub(super) fn of_ones(count: u64) -> Self {
        Self {
            min: f32::from(count > 0),
            max: f32::from(count > 0),
            all_integers: true,
            nonzero: count,
            above_one: 0,
        }
    }

    pub(super) fn of_bytes(values: &[u8]) -> Self {
        Self::by_blocks(values, |block| Self {
            min: block.iter().copied().fold(u8::MAX, u8::min).into(),
            max: bytes::max(block).into(),
            all_integers: true,
            nonzero: bytes::count_above(block, 0),
            above_one: bytes::count_above(block, 1),
        })
    }

    /// That of some finite `values`.
    pub fn of_floats(values: &[f32]) -> Self {
        Self::by_blocks(values, |block| {
            let count = |test: fn(f32) -> bool| -> u64 {
                let passes = block.iter().map(|&value| u32::from(test(value)));
                passes.sum::<u32>().into()
            };
            Self {
                min: extreme(block, |a, b| if b < a { b } else { a }),
                max: extreme(block, |a, b| if b > a { b } else { a }),
                all_integers: count(has_fraction) == 0,
                nonzero: count(|value| value != 0.0),
                above_one: count(|value| value > 1.0),
            }
        })
    }

    /// The summary once zeros have filled the rest of so many cells.
    pub(super) fn among_zeros(self, cells: u64) -> Self {
        match cells > self.nonzero {
            true => self.join(Self::of_ones(0)),
            false => self,
        }
    }

    /// A block stays in the cache for the several simple passes over it, which vectorize.
    fn by_blocks<T>(values: &[T], of_block: impl Fn(&[T]) -> Self) -> Self {
        const BLOCK: usize = 3072;
        let blocks = values.chunks(BLOCK).map(of_block);
        blocks.reduce(Self::join).unwrap_or(Self::of_ones(0))
    }

    /// The same for the summaries of some rows, of which there may be none.
    pub(super) fn join_any(own: Option<Self>, other: Option<Self>) -> Option<Self> {
        own.into_iter().chain(other).reduce(Self::join)
    }

    /// The summary of the values of both.
    pub fn join(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            all_integers: self.all_integers && other.all_integers,
            nonzero: self.nonzero + other.nonzero,
            above_one: self.above_one + other.above_one,
        }
    }
}

/// `f32::fract` is a function call on processors without SSE4.1.
fn has_fraction(value: f32) -> bool {
    let size = value.abs();
    (size < FIRST_WHOLE) & (size + FIRST_WHOLE - FIRST_WHOLE != size)
}

/// The value that `pick` prefers, of one or more. The compiler keeps floats in their order, so the
/// lanes are spelled out.
fn extreme(values: &[f32], pick: impl Fn(f32, f32) -> f32) -> f32 {
    let (groups, rest) = values.as_chunks::<16>();
    let mut lanes = [values[0]; 16];
    for group in groups {
        for (lane, &value) in lanes.iter_mut().zip(group) {
            *lane = pick(*lane, value);
        }
    }
    lanes.iter().chain(rest).copied().fold(values[0], pick)
}
