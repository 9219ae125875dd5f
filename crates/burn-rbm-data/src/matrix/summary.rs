//! What a matrix holds, in the terms that decide which units can model it.

/// The range and kind of a matrix's values. Every number is 0 for a matrix without rows.
#[derive(Debug, Clone, Copy, PartialEq)]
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

    pub(super) fn of_bits(packed: &[u8], values: usize) -> Self {
        let ones: u64 = packed.iter().map(|byte| u64::from(byte.count_ones())).sum();
        Self {
            min: f32::from(ones > 0 && ones == values as u64),
            max: f32::from(ones > 0),
            all_integers: true,
            nonzero: ones,
            above_one: 0,
        }
    }

    pub(super) fn of_bytes(values: &[u8]) -> Self {
        let (mut min, mut max, mut nonzero, mut above_one) = (u8::MAX, 0, 0, 0);
        // Counts within a block fit a byte, which keeps the vector lanes narrow.
        for block in values.chunks(192) {
            let (mut block_nonzero, mut block_above_one) = (0u8, 0u8);
            for &value in block {
                min = min.min(value);
                max = max.max(value);
                block_nonzero += u8::from(value > 0);
                block_above_one += u8::from(value > 1);
            }
            nonzero += u64::from(block_nonzero);
            above_one += u64::from(block_above_one);
        }
        Self {
            min: min.into(),
            max: max.into(),
            all_integers: true,
            nonzero,
            above_one,
        }
    }

    pub(super) fn of_floats(values: &[f32]) -> Self {
        let mut summary = Self {
            min: f32::INFINITY,
            max: f32::NEG_INFINITY,
            all_integers: values.iter().all(|value| value.fract() == 0.0),
            nonzero: 0,
            above_one: 0,
        };
        for &value in values {
            summary.min = summary.min.min(value);
            summary.max = summary.max.max(value);
            summary.nonzero += u64::from(value != 0.0);
            summary.above_one += u64::from(value > 1.0);
        }
        summary
    }
}
