//! Elementary functions without a branch or a call, so that loops over them vectorize.

use crate::line::{Line, WIDTH};
use crate::target::Target;

/// Exponents are clamped to this size. `e⁻⁶⁰` is 9e-27: nothing beside any other term, and yet far
/// enough from the denormals, which are slow, to be multiplied by a learning rate.
const SATURATION: f32 = 60.0;

/// `1 / (1 + e⁻ˣ)`.
#[inline(always)]
pub(crate) fn logistic<S: Target>(simd: S, mut line: Line) -> Line {
    for value in &mut line.0 {
        *value = -*value;
    }
    line = exp(simd, line);
    for value in &mut line.0 {
        *value = 1.0 / (1.0 + *value);
    }
    line
}

/// `eˣ`, for `x` clamped to [`SATURATION`].
#[inline(always)]
pub(crate) fn exp<S: Target>(_: S, mut line: Line) -> Line {
    // Adding this rounds to an integer and leaves it, plus an exponent's bias, in the low bits.
    const ROUNDER: f32 = ((3 << 22) + 127) as f32;
    // ln 2 in two parts; the first is short enough for its products to be exact.
    const LN_2_HIGH: f32 = 355.0 / 512.0;
    const LN_2_LOW: f32 = (std::f64::consts::LN_2 - 355.0 / 512.0) as f32;
    const TAYLOR: [f32; 6] = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];

    // eˣ = 2ⁿ·eʳ, with |r| ≤ ln 2 / 2. Each stage is a loop of its own: one long chain for each
    // vector would wait on its latencies.
    let mut powers = Line::ZERO;
    for (value, power) in line.0.iter_mut().zip(&mut powers.0) {
        let x = value.clamp(-SATURATION, SATURATION);
        let rounded = S::mul_add(x, std::f32::consts::LOG2_E, ROUNDER);
        let n = rounded - ROUNDER;
        *value = S::mul_add(n, -LN_2_LOW, S::mul_add(n, -LN_2_HIGH, x));
        *power = f32::from_bits(rounded.to_bits() << 23);
    }
    let mut series = Line([1.0 / 720.0; WIDTH]);
    for coefficient in TAYLOR {
        for (series, r) in series.0.iter_mut().zip(&line.0) {
            *series = S::mul_add(*series, *r, coefficient);
        }
    }
    for (series, power) in series.0.iter_mut().zip(&powers.0) {
        *series *= power;
    }
    series
}

/// `ln x`, for a positive normal `x`.
#[inline(always)]
pub(crate) fn ln<S: Target>(_: S, mut line: Line) -> Line {
    const LOWEST: i32 = std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32;
    const ODD_RECIPROCALS: [f32; 4] = [1.0 / 7.0, 0.2, 1.0 / 3.0, 1.0];

    // x = 2ⁿ·m with m within a factor √2 of 1, and ln m = 2·artanh((m − 1) / (m + 1)).
    for value in &mut line.0 {
        let bits = value.to_bits() as i32;
        let n = bits.wrapping_sub(LOWEST) >> 23;
        let m = f32::from_bits(bits.wrapping_sub(n << 23) as u32);
        let (argument, mut series) = ((m - 1.0) / (m + 1.0), 1.0 / 9.0);
        for coefficient in ODD_RECIPROCALS {
            series = S::mul_add(series, argument * argument, coefficient);
        }
        *value = S::mul_add(n as f32, std::f32::consts::LN_2, 2.0 * argument * series);
    }
    line
}

/// The `coefficients` start with that of the highest power.
#[inline(always)]
pub(crate) fn polynomial<S: Target>(_: S, coefficients: &[f64], arguments: &Line) -> Line {
    let mut sums = Line([coefficients[0] as f32; WIDTH]);
    for &coefficient in &coefficients[1..] {
        for (sum, argument) in sums.0.iter_mut().zip(&arguments.0) {
            *sum = S::mul_add(*sum, *argument, coefficient as f32);
        }
    }
    sums
}

/// `cos(2πx)`, for `x` from 0 to 1.
#[inline(always)]
pub(crate) fn cos_turns<S: Target>(_: S, mut line: Line) -> Line {
    const TAYLOR: [f32; 5] = [1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0];

    // It is the sine of an angle from −π/2 to π/2.
    for value in &mut line.0 {
        let angle = std::f32::consts::TAU * ((*value - 0.5).abs() - 0.25);
        let mut series = -1.0 / 39_916_800.0;
        for coefficient in TAYLOR {
            series = S::mul_add(series, angle * angle, coefficient);
        }
        *value = angle * series;
    }
    line
}
