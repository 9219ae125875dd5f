//! Elementary functions without a branch or a call, so that loops over them vectorize.

use std::f32::consts::LOG2_E;

use crate::lanes::Floats;
use crate::line::Line;
use crate::target::Target;

/// Exponents are clamped to this size. `e⁻⁶⁰` is 9e-27: nothing beside any other term, and yet far
/// enough from the denormals, which are slow, to be multiplied by a learning rate.
pub(crate) const SATURATION: f32 = 60.0;

/// Adding this rounds to an integer and leaves it, plus an exponent's bias, in the low bits.
const ROUNDER: f32 = ((3 << 22) + 127) as f32;

/// `1 / (1 + e⁻ˣ)`.
#[inline(always)]
pub(crate) fn logistic<S: Target>(simd: S, mut line: Line) -> Line {
    for piece in 0..Floats::<S>::IN_LINE {
        let x = Floats::load(simd, &line, piece);
        x.logistic().store(&mut line, piece);
    }
    line
}

/// `eˣ`, for `x` clamped to [`SATURATION`].
#[inline(always)]
pub(crate) fn exp<S: Target>(simd: S, mut line: Line) -> Line {
    for piece in 0..Floats::<S>::IN_LINE {
        let x = Floats::load(simd, &line, piece);
        x.exp().store(&mut line, piece);
    }
    line
}

impl<S: Target> Floats<S> {
    #[inline(always)]
    pub(crate) fn logistic(self) -> Self {
        self.all(1.0) / ((self.all(0.0) - self).exp() + 1.0)
    }

    #[inline(always)]
    pub(crate) fn exp(self) -> Self {
        // ln 2 in two parts; the first is short enough for its products to be exact.
        const LN_2_HIGH: f32 = 355.0 / 512.0;
        const LN_2_LOW: f32 = (std::f64::consts::LN_2 - 355.0 / 512.0) as f32;
        const TAYLOR: [f32; 7] = [
            1.0 / 720.0,
            1.0 / 120.0,
            1.0 / 24.0,
            1.0 / 6.0,
            0.5,
            1.0,
            1.0,
        ];

        // eˣ = 2ⁿ·eʳ, with |r| ≤ ln 2 / 2.
        let x = self.at_least(-SATURATION).at_most(SATURATION);
        let rounded = x.mul_add(x.all(LOG2_E), x.all(ROUNDER));
        let n = rounded - ROUNDER;
        let r = n.mul_add(x.all(-LN_2_LOW), n.mul_add(x.all(-LN_2_HIGH), x));
        r.polynomial(TAYLOR) * (rounded.to_bits() << 23).reinterpreted()
    }

    /// `2ˣ`, clamped as [`exp`] is. It is cheaper, but a caller's rounding of `x` counts `|x|` times.
    /// That suits a draw or a sum, to which a tiny term is nothing.
    #[inline(always)]
    pub(crate) fn exp2(self) -> Self {
        self.at_most(SATURATION * LOG2_E).exp2_of_small()
    }

    /// [`exp2`](Self::exp2), for an `x` that is never too high.
    #[inline(always)]
    pub(crate) fn exp2_of_small(self) -> Self {
        // A minimax fit from −½ to ½, with a relative error below 1e-7.
        const SERIES: [f32; 6] = [
            1.326_472_7e-3,
            9.671_513e-3,
            5.550_733_7e-2,
            0.240_222_42,
            0.693_146_96,
            1.0,
        ];

        let x = self.at_least(-SATURATION * LOG2_E);
        let rounded = x + ROUNDER;
        let r = x - (rounded - ROUNDER);
        r.polynomial(SERIES) * (rounded.to_bits() << 23).reinterpreted()
    }

    /// The `coefficients` start with that of the highest power.
    #[inline(always)]
    fn polynomial<const TERMS: usize>(self, coefficients: [f32; TERMS]) -> Self {
        let mut sums = self.all(coefficients[0]);
        for &coefficient in &coefficients[1..] {
            sums = sums.mul_add(self, self.all(coefficient));
        }
        sums
    }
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
pub(crate) fn polynomial<S: Target, const TERMS: usize>(
    simd: S,
    coefficients: &[f64; TERMS],
    arguments: &Line,
) -> Line {
    let coefficients = coefficients.map(|coefficient| coefficient as f32);
    let mut sums = Line::ZERO;
    for piece in 0..Floats::<S>::IN_LINE {
        let x = Floats::load(simd, arguments, piece);
        x.polynomial(coefficients).store(&mut sums, piece);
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
