//! The counter-based random numbers of [`Noise::uniforms`].

use burn_rbm_kernels::Noise;
use cubecl::prelude::*;

const OUTER_SHIFT: u32 = Noise::OUTER_SHIFT;
const INNER_SHIFT: u32 = Noise::INNER_SHIFT;
const FIRST_MULTIPLIER: u32 = Noise::MULTIPLIERS[0];
const SECOND_MULTIPLIER: u32 = Noise::MULTIPLIERS[1];
const SPARE_BITS: u32 = Noise::SPARE_BITS;
pub(crate) const SPACING: f32 = Noise::SPACING;

/// A [`Noise`], as an argument of a kernel and so no part of its source.
#[derive(CubeLaunch, CubeType)]
pub(crate) struct Key {
    low: u32,
    high: u32,
}

pub(crate) fn key(noise: Noise) -> KeyLaunch {
    let [low, high] = noise.halves();
    KeyLaunch::new(low, high)
}

#[cube]
pub(crate) fn uniform(key: &Key, row: usize, column: usize) -> f32 {
    let offset = mix(mix(key.low + row as u32) ^ key.high);
    let bits = mix(mix(column as u32 + offset) ^ mix(offset + key.high));
    f32::cast_from(bits >> SPARE_BITS) * SPACING
}

/// 1 with this `probability`, and else 0.
#[cube]
pub(crate) fn state(probability: f32, key: &Key, row: usize, column: usize) -> f32 {
    select(uniform(key, row, column) < probability, 1.0f32, 0.0f32)
}

/// A GPU's integers wrap.
#[cube]
fn mix(word: u32) -> u32 {
    let first = (word ^ (word >> OUTER_SHIFT)) * FIRST_MULTIPLIER;
    let second = (first ^ (first >> INNER_SHIFT)) * SECOND_MULTIPLIER;
    second ^ (second >> OUTER_SHIFT)
}
