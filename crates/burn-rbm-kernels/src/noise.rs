//! Counter-based random numbers.

use std::ops::{BitXor, Shr};

use crate::lanes::{Floats, Words};
use crate::line::{Line, WIDTH};
use crate::target::Target;

/// A key that names a whole matrix of random numbers.
///
/// A number depends only on the key and its position, so any thread or device can compute any of
/// them in any order, and there is no generator state to save.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Noise {
    key: u64,
    /// The row of the whole matrix that a kernel's first row is.
    first_row: u32,
}

/// The numbers of one row.
#[derive(Clone, Copy)]
pub(crate) struct RowNoise {
    offset: u32,
    /// The key, [folded](fold).
    key: u32,
}

impl Noise {
    /// The right shift of the 32-bit hash's first and last round.
    pub const OUTER_SHIFT: u32 = 16;
    /// The right shift between its two multiplications.
    pub const INNER_SHIFT: u32 = 15;
    /// Its multipliers, which are those of Chris Wellons's `lowbias32`.
    pub const MULTIPLIERS: [u32; 2] = [0x7FEB_352D, 0x846C_A68B];
    /// The low bits that a number does without. The other 24 fill a float's significand exactly,
    /// so 1 is never reached.
    pub const SPARE_BITS: u32 = 8;
    /// The distance between neighbouring numbers.
    pub const SPACING: f32 = 1.0 / (1u32 << (32 - Self::SPARE_BITS)) as f32;

    /// The root key for a seed.
    pub fn new(seed: u64) -> Self {
        Self {
            key: mix64(seed),
            first_row: 0,
        }
    }

    /// An independent key, for a purpose or a step that `index` names.
    #[must_use]
    pub fn child(self, index: u64) -> Self {
        let key = mix64(self.key ^ mix64(!index));
        Self { key, ..self }
    }

    /// The numbers of the whole matrix from this `row` on, for work on a part of its rows. Children
    /// start there too.
    #[must_use]
    pub fn starting_at(self, row: usize) -> Self {
        let first_row = row as u32;
        Self { first_row, ..self }
    }

    /// The row that it [starts at](Self::starting_at).
    pub fn first_row(self) -> usize {
        self.first_row as usize
    }

    /// The keys of the radii and of the turns that make normal numbers.
    pub fn polar(self) -> [Self; 2] {
        [self.child(0), self.child(1)]
    }

    /// The key as 64 random bits.
    pub fn bits(self) -> u64 {
        self.key
    }

    /// The key's low 32 bits plus the first row, and its high 32 bits.
    #[inline(always)]
    pub fn halves(self) -> [u32; 2] {
        let low = (self.key as u32).wrapping_add(self.first_row);
        [low, (self.key >> 32) as u32]
    }

    /// Numbers uniform on `[0, 1)` in row-major order, the same that
    /// [`Cpu::bernoulli`](crate::Cpu::bernoulli) compares with.
    pub fn uniforms(self, [rows, columns]: [usize; 2]) -> Vec<f32> {
        let mut values = Vec::with_capacity(rows * columns);
        for row in 0..rows {
            let noise = self.row(row);
            values.extend((0..columns).map(|column| noise.uniform(column as u32)));
        }
        values
    }

    /// One such number for each of so many `rows`.
    pub fn one_a_row(self, rows: usize) -> Vec<f32> {
        let noise = self.starting_at(0).row(0);
        let places = (self.first_row..).take(rows);
        places.map(|place| noise.uniform(place)).collect()
    }

    /// Below the key everything is 32-bit arithmetic, which every GPU has too.
    #[inline(always)]
    pub(crate) fn row(self, row: usize) -> RowNoise {
        let [low, high] = self.halves();
        let offset = mix32(mix32(low.wrapping_add(row as u32)) ^ high);
        RowNoise {
            offset,
            key: scramble(fold(offset.wrapping_add(high))),
        }
    }
}

impl RowNoise {
    #[inline(always)]
    pub(crate) fn uniform(self, column: u32) -> f32 {
        let bits = mix32(mix32(column.wrapping_add(self.offset)) ^ fold(self.key));
        (bits >> Noise::SPARE_BITS) as i32 as f32 * Noise::SPACING
    }

    /// The numbers of a piece of a panel, in [spacings](Noise::SPACING).
    #[inline(always)]
    pub(crate) fn cells<S: Target>(self, simd: S, panel: usize, piece: usize) -> Floats<S> {
        let first = panel * WIDTH + piece * Floats::<S>::COUNT;
        let places = Words::counting(simd, self.offset.wrapping_add(first as u32));
        cells(places, Words::splat(simd, self.key))
    }

    /// The numbers of a panel.
    #[inline(always)]
    pub(crate) fn line<S: Target>(self, simd: S, panel: usize) -> Line {
        let mut line = Line::ZERO;
        for piece in 0..Floats::<S>::IN_LINE {
            (self.cells(simd, panel, piece) * Noise::SPACING).store(&mut line, piece);
        }
        line
    }
}

/// The numbers of 64 consecutive rows, side by side.
pub(crate) struct RowsNoise {
    /// The bits of each.
    offsets: Line,
    keys: Line,
}

impl RowsNoise {
    /// Only so many `rows` get their own numbers.
    #[inline(always)]
    pub(crate) fn new(noise: Noise, first_row: usize, rows: usize) -> Self {
        let [mut offsets, mut keys] = [[0; WIDTH]; 2];
        for row in 0..rows.next_multiple_of(8).min(WIDTH) {
            let noise = noise.row(first_row + row);
            (offsets[row], keys[row]) = (noise.offset, noise.key);
        }
        Self {
            offsets: bytemuck::cast(offsets),
            keys: bytemuck::cast(keys),
        }
    }

    #[inline(always)]
    pub(crate) fn row(&self, row: usize) -> RowNoise {
        RowNoise {
            offset: self.offsets.0[row].to_bits(),
            key: self.keys.0[row].to_bits(),
        }
    }

    /// Those of a piece of the rows.
    #[inline(always)]
    pub(crate) fn uniforms<S: Target>(&self, simd: S, column: usize, piece: usize) -> Floats<S> {
        let offsets = Floats::load(simd, &self.offsets, piece).to_bits();
        let keys = Floats::load(simd, &self.keys, piece).to_bits();
        cells(offsets + column as u32, keys) * Noise::SPACING
    }
}

/// [`RowNoise::uniform`] in spacings, without the two folds that cancel.
#[inline(always)]
fn cells<S: Target>(places: Words<S>, folded_keys: Words<S>) -> Floats<S> {
    #[inline(always)]
    fn scrambled<S: Target>(x: Words<S>) -> Words<S> {
        let x = x * Noise::MULTIPLIERS[0];
        (x ^ (x >> Noise::INNER_SHIFT)) * Noise::MULTIPLIERS[1]
    }
    let bits = fold(scrambled(scrambled(fold(places)) ^ folded_keys));
    (bits >> Noise::SPARE_BITS).converted()
}

/// One step of SplitMix64 (Steele, Lea and Flood 2014).
fn mix64(state: u64) -> u64 {
    let mut x = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
    x = (x ^ (x >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    x ^ (x >> 31)
}

/// A bijection of 32 bits.
#[inline(always)]
fn mix32(x: u32) -> u32 {
    fold(scramble(fold(x)))
}

/// It is linear and its own inverse, so `fold(fold(x) ^ key) = x ^ fold(key)`.
#[inline(always)]
fn fold<T: Copy + Shr<u32, Output = T> + BitXor<Output = T>>(x: T) -> T {
    x ^ (x >> Noise::OUTER_SHIFT)
}

#[inline(always)]
fn scramble(x: u32) -> u32 {
    let x = x.wrapping_mul(Noise::MULTIPLIERS[0]);
    (x ^ (x >> Noise::INNER_SHIFT)).wrapping_mul(Noise::MULTIPLIERS[1])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Pearson's statistic for pairs on a 16 × 16 grid, in standard deviations from its mean.
    fn dependence(first: &[f32], second: &[f32]) -> f64 {
        let mut counts = [0.0f64; 256];
        for (a, b) in first.iter().zip(second) {
            counts[(a * 16.0) as usize * 16 + (b * 16.0) as usize] += 1.0;
        }
        let expected = counts.iter().sum::<f64>() / 256.0;
        let statistic: f64 = counts
            .iter()
            .map(|count| (count - expected).powi(2) / expected)
            .sum();
        (statistic - 255.0) / 510f64.sqrt()
    }

    #[test]
    fn neighbours_in_every_counter_are_uniform_and_independent() {
        let draw = |seed, step| Noise::new(seed).child(step).uniforms([500, 500]);
        let base = draw(0, 0);
        for other in [&base[1..], &base[500..], &draw(0, 1), &draw(1, 0)] {
            let deviations = dependence(&base, other);
            assert!(deviations.abs() < 4.0, "{deviations}");
        }
    }

    #[test]
    fn a_later_start_gives_the_later_rows() {
        let whole = Noise::new(3);
        let part = whole.starting_at(5).child(2);
        assert_eq!(part.uniforms([3, 7]), whole.child(2).uniforms([8, 7])[35..]);
        assert_eq!(part.one_a_row(3), whole.child(2).uniforms([1, 8])[5..]);
    }

    #[test]
    fn the_root_key_is_the_published_splitmix64_output() {
        assert_eq!(Noise::new(0).bits(), 0xE220_A839_7B1D_CDAF);
    }
}
