//! Arithmetic on four vectors at once, for long formulas.
//!
//! Four hide each other's latencies, and yet their values stay in registers. Left to itself, the
//! compiler takes either one vector at a time or a whole line through memory.

use std::ops::{Add, BitXor, Div, Mul, Shl, Shr, Sub};

use bytemuck::{cast, cast_slice, cast_slice_mut};

use crate::line::{Line, WIDTH};
use crate::target::Target;

/// A piece of a line.
#[derive(Clone, Copy)]
pub(crate) struct Floats<S: Target>(S, [S::f32s; 4]);

/// As many 32-bit integers, whose arithmetic wraps.
#[derive(Clone, Copy)]
pub(crate) struct Words<S: Target>(S, [S::u32s; 4]);

/// Applies a method of the instruction set to each of the four vectors.
macro_rules! each {
    ($simd:expr, $method:ident, $($operand:expr),*) => {[
        $simd.$method($($operand.1[0]),*),
        $simd.$method($($operand.1[1]),*),
        $simd.$method($($operand.1[2]),*),
        $simd.$method($($operand.1[3]),*),
    ]};
}

/// An operator, with lanes or with one number on its right.
macro_rules! operators {
    ($lanes:ident, $number:ty: $($operator:ident $name:ident $method:ident),*) => {$(
        impl<S: Target> $operator for $lanes<S> {
            type Output = Self;

            #[inline(always)]
            fn $name(self, other: Self) -> Self {
                Self(self.0, each!(self.0, $method, self, other))
            }
        }

        impl<S: Target> $operator<$number> for $lanes<S> {
            type Output = Self;

            #[inline(always)]
            fn $name(self, number: $number) -> Self {
                self.$name(Self::splat(self.0, number))
            }
        }
    )*};
}

operators!(Floats, f32: Add add add_f32s, Sub sub sub_f32s, Mul mul mul_f32s, Div div div_f32s);
operators!(Words, u32: Add add add_u32s, Mul mul mul_u32s, BitXor bitxor xor_u32s);
operators!(Words, u32: Shl shl wrapping_dyn_shl_u32s, Shr shr wrapping_dyn_shr_u32s);

impl<S: Target> Floats<S> {
    pub(crate) const COUNT: usize = 4 * S::F32_LANES;
    pub(crate) const IN_LINE: usize = WIDTH / Self::COUNT;

    #[inline(always)]
    pub(crate) fn splat(simd: S, value: f32) -> Self {
        Self(simd, [simd.splat_f32s(value); 4])
    }

    #[inline(always)]
    pub(crate) fn load(simd: S, line: &Line, piece: usize) -> Self {
        Self(simd, cast_slice(std::slice::from_ref(line))[piece])
    }

    #[inline(always)]
    pub(crate) fn store(self, line: &mut Line, piece: usize) {
        cast_slice_mut(std::slice::from_mut(line))[piece] = self.1;
    }

    /// `self · factor + term`.
    #[inline(always)]
    pub(crate) fn mul_add(self, factor: Self, term: Self) -> Self {
        Self(self.0, each!(self.0, mul_add_e_f32s, self, factor, term))
    }

    /// The same number in every lane.
    #[inline(always)]
    pub(crate) fn all(self, value: f32) -> Self {
        Self::splat(self.0, value)
    }

    #[inline(always)]
    pub(crate) fn abs(self) -> Self {
        Self(self.0, each!(self.0, abs_f32s, self))
    }

    /// A NaN stays.
    #[inline(always)]
    pub(crate) fn at_least(self, floor: f32) -> Self {
        self.max(self.all(floor))
    }

    /// A NaN stays.
    #[inline(always)]
    pub(crate) fn at_most(self, ceiling: f32) -> Self {
        Self(self.0, each!(self.0, lower_to, self, self.all(ceiling)))
    }

    /// A NaN of its own stays.
    #[inline(always)]
    pub(crate) fn max(self, other: Self) -> Self {
        Self(self.0, each!(self.0, raise_to, self, other))
    }

    /// Bit `i` is set where lane `i` is below the other's.
    #[inline(always)]
    pub(crate) fn below(self, other: Self) -> u64 {
        let [a, b, c, d] = each!(self.0, below, self, other);
        a | b << S::F32_LANES | c << (2 * S::F32_LANES) | d << (3 * S::F32_LANES)
    }

    /// Adds one where `lower` is at most `upper`.
    #[inline(always)]
    pub(crate) fn count_ordered(self, lower: Self, upper: Self) -> Self {
        let simd = self.0;
        let holds = ((), each!(simd, less_than_or_equal_f32s, lower, upper));
        self + Self(
            simd,
            each!(simd, select_f32s, holds, self.all(1.0), self.all(0.0)),
        )
    }

    #[inline(always)]
    pub(crate) fn sum(self) -> f32 {
        let Self(simd, [a, b, c, d]) = self;
        simd.reduce_sum_f32s(simd.add_f32s(simd.add_f32s(a, b), simd.add_f32s(c, d)))
    }

    #[inline(always)]
    pub(crate) fn product(self) -> f32 {
        let Self(simd, [a, b, c, d]) = self;
        simd.reduce_product_f32s(simd.mul_f32s(simd.mul_f32s(a, b), simd.mul_f32s(c, d)))
    }

    #[inline(always)]
    pub(crate) fn to_bits(self) -> Words<S> {
        Words(self.0, cast(self.1))
    }
}

impl<S: Target> Words<S> {
    #[inline(always)]
    pub(crate) fn splat(simd: S, value: u32) -> Self {
        Self(simd, [simd.splat_u32s(value); 4])
    }

    /// `first`, `first + 1` and so on.
    #[inline(always)]
    pub(crate) fn counting(simd: S, first: u32) -> Self {
        const COUNTS: Line = {
            let (mut line, mut index) = (Line::ZERO, 0);
            while index < WIDTH {
                line.0[index] = f32::from_bits(index as u32);
                index += 1;
            }
            line
        };
        Floats::load(simd, &COUNTS, 0).to_bits() + first
    }

    /// The floats with these bits.
    #[inline(always)]
    pub(crate) fn reinterpreted(self) -> Floats<S> {
        Floats(self.0, cast(self.1))
    }

    /// The floats with these values, which are below 2³¹.
    #[inline(always)]
    pub(crate) fn converted(self) -> Floats<S> {
        Floats(self.0, each!(self.0, convert, self))
    }
}
