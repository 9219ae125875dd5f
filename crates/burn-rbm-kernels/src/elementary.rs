//! Elementary functions without a branch or a call, so that loops over them vectorize.

use crate::isa::Target;

/// Exponents are clamped to this size. `e⁻⁶⁰` is 9e-27: nothing beside any other term, and yet far
/// enough from the denormals, which are slow, to be multiplied by a learning rate.
const SATURATION: f32 = 60.0;

/// `1 / (1 + e⁻ˣ)`.
#[inline(always)]
pub(crate) fn logistic<S: Target>(simd: S, x: f32) -> f32 {
    1.0 / (1.0 + exp(simd, -x))
}

/// `ln(1 + eˣ)`.
#[inline(always)]
pub(crate) fn softplus<S: Target>(simd: S, x: f32) -> f32 {
    const ODD_RECIPROCALS: [f32; 6] = [1.0 / 11.0, 1.0 / 9.0, 1.0 / 7.0, 0.2, 1.0 / 3.0, 1.0];
    // ln(1 + e) = 2·artanh(e / (2 + e)), and that argument is at most 1/3.
    let e = exp(simd, -x.abs());
    let argument = e / (2.0 + e);
    let mut series = 1.0 / 13.0;
    for coefficient in ODD_RECIPROCALS {
        series = S::mul_add(series, argument * argument, coefficient);
    }
    S::mul_add(2.0 * argument, series, if x > 0.0 { x } else { 0.0 })
}

/// `eˣ`, for `x` clamped to [`SATURATION`].
#[inline(always)]
pub(crate) fn exp<S: Target>(_: S, x: f32) -> f32 {
    // Adding this rounds to an integer and leaves it in the low bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    // ln 2 in two parts; the first is short enough for its products to be exact.
    const LN_2_HIGH: f32 = 355.0 / 512.0;
    const LN_2_LOW: f32 = (std::f64::consts::LN_2 - 355.0 / 512.0) as f32;
    const TAYLOR: [f32; 6] = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];

    // eˣ = 2ⁿ·eʳ, with |r| ≤ ln 2 / 2.
    let x = x.clamp(-SATURATION, SATURATION);
    let rounded = S::mul_add(x, std::f32::consts::LOG2_E, ROUNDER);
    let n = rounded - ROUNDER;
    let r = S::mul_add(n, -LN_2_LOW, S::mul_add(n, -LN_2_HIGH, x));
    let mut series = 1.0 / 720.0;
    for coefficient in TAYLOR {
        series = S::mul_add(series, r, coefficient);
    }
    series * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}
