//! What differs between the instruction sets.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64 as x86;

use bytemuck::{Pod, cast, cast_slice, cast_slice_mut};
use pulp::Simd;

use crate::line::{Line, WIDTH, mask_where};
use crate::transpose;

/// What the kernels need of an instruction set beyond pulp's arithmetic.
pub(crate) trait Target: Simd {
    /// A [`Line`] as vectors.
    type Vectors: Pod + AsRef<[Self::f32s]> + AsMut<[Self::f32s]>;
    /// Half a [`Line`] as vectors.
    type Half: Pod + AsRef<[Self::f32s]> + AsMut<[Self::f32s]>;
    /// Vectors of a row that the dense kernel holds in registers, six rows at a time.
    const STRIP: usize;
    /// Of every 64 coefficients, how many must be nonzero for the dense kernel to be faster.
    const DENSE_FROM: usize;

    /// `a * b + c`, fused where the hardware does it.
    #[inline(always)]
    fn mul_add(a: f32, b: f32, c: f32) -> f32 {
        a.mul_add(b, c)
    }

    /// Writes the transpose of eight rows into columns `first..first + 8` of `out`, while the
    /// rows `ahead` are asked into the cache.
    #[inline(always)]
    fn transpose(
        self,
        rows: &[Line; 8],
        _ahead: &[Line; 8],
        out: &mut [Line; WIDTH],
        first: usize,
    ) {
        transpose::portable(rows, out, first);
    }

    /// Bit `i` is set where value `i` is not `from`.
    #[inline(always)]
    fn differing(self, values: &[f32; WIDTH], from: f32) -> u64 {
        mask_where(|index| values[index] != from)
    }

    /// Bit `i` is set where lane `i` of `left` is below that of `right`.
    #[inline(always)]
    fn below(self, left: Self::f32s, right: Self::f32s) -> u64 {
        let [all, none] = [u32::MAX, 0].map(|bits| self.splat_u32s(bits));
        let holds = [self.select_u32s(self.less_than_f32s(left, right), all, none)];
        let mut mask = 0;
        for (lane, &holds) in cast_slice::<_, u32>(&holds).iter().enumerate() {
            mask |= holds & 1 << lane;
        }
        mask.into()
    }

    /// The larger of each pair. A NaN among the `values` stays.
    #[inline(always)]
    fn raise_to(self, values: Self::f32s, floors: Self::f32s) -> Self::f32s {
        self.select_f32s(self.less_than_f32s(values, floors), floors, values)
    }

    /// The smaller of each pair. A NaN among the `values` stays.
    #[inline(always)]
    fn lower_to(self, values: Self::f32s, ceilings: Self::f32s) -> Self::f32s {
        self.select_f32s(self.less_than_f32s(ceilings, values), ceilings, values)
    }

    /// Whole numbers below 2³¹, as floats.
    #[inline(always)]
    fn convert(self, mut words: Self::u32s) -> Self::f32s {
        for word in cast_slice_mut::<_, u32>(std::slice::from_mut(&mut words)) {
            *word = (*word as i32 as f32).to_bits();
        }
        cast(words)
    }

    /// Starts to bring a line into the cache.
    #[inline(always)]
    fn prefetch(self, _line: &Line) {}
}

/// x86 gives the second operand if either is NaN, and NEON gives NaN.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! native_limits {
    () => {
        #[inline(always)]
        fn raise_to(self, values: Self::f32s, floors: Self::f32s) -> Self::f32s {
            self.max_f32s(floors, values)
        }

        #[inline(always)]
        fn lower_to(self, values: Self::f32s, ceilings: Self::f32s) -> Self::f32s {
            self.min_f32s(ceilings, values)
        }
    };
}

impl Target for pulp::Scalar {
    type Vectors = [f32; 64];
    type Half = [f32; 32];
    const STRIP: usize = 8;
    const DENSE_FROM: usize = 56;

    #[inline(always)]
    fn mul_add(a: f32, b: f32, c: f32) -> f32 {
        a * b + c
    }
}

#[cfg(target_arch = "x86_64")]
impl Target for pulp::x86::V3 {
    type Vectors = [Self::f32s; 8];
    type Half = [Self::f32s; 4];
    const STRIP: usize = 2;
    const DENSE_FROM: usize = 48;

    #[inline(always)]
    fn transpose(self, rows: &[Line; 8], ahead: &[Line; 8], out: &mut [Line; WIDTH], first: usize) {
        transpose::avx(self, rows, ahead, out, first);
    }

    #[inline(always)]
    fn differing(self, values: &[f32; WIDTH], from: f32) -> u64 {
        let mut mask = 0;
        for (index, &values) in values.as_chunks::<8>().0.iter().enumerate() {
            let from = cast([from; 8]);
            let differs = (self.avx)._mm256_cmp_ps::<{ x86::_CMP_NEQ_UQ }>(cast(values), from);
            mask |= (self.avx._mm256_movemask_ps(differs) as u64) << (8 * index);
        }
        mask
    }

    #[inline(always)]
    fn below(self, left: Self::f32s, right: Self::f32s) -> u64 {
        (self.avx)._mm256_movemask_ps(cast(self.less_than_f32s(left, right))) as u64
    }

    #[inline(always)]
    fn convert(self, words: Self::u32s) -> Self::f32s {
        self.convert_i32x8_to_f32x8(cast(words))
    }

    native_limits!();

    #[inline(always)]
    fn prefetch(self, line: &Line) {
        for part in line.0.as_chunks::<16>().0 {
            (self.sse)._mm_prefetch::<{ x86::_MM_HINT_T0 }>(part.as_ptr().cast());
        }
    }
}

#[cfg(target_arch = "x86_64")]
impl Target for pulp::x86::V4 {
    type Vectors = [Self::f32s; 4];
    type Half = [Self::f32s; 2];
    const STRIP: usize = 4;
    const DENSE_FROM: usize = 32;

    #[inline(always)]
    fn transpose(self, rows: &[Line; 8], ahead: &[Line; 8], out: &mut [Line; WIDTH], first: usize) {
        transpose::avx(*self, rows, ahead, out, first);
    }

    #[inline(always)]
    fn differing(self, values: &[f32; WIDTH], from: f32) -> u64 {
        (*self).differing(values, from)
    }

    #[inline(always)]
    fn below(self, left: Self::f32s, right: Self::f32s) -> u64 {
        self.less_than_f32s(left, right).0.into()
    }

    #[inline(always)]
    fn convert(self, words: Self::u32s) -> Self::f32s {
        self.convert_i32x16_to_f32x16(cast(words))
    }

    native_limits!();

    #[inline(always)]
    fn prefetch(self, line: &Line) {
        (*self).prefetch(line);
    }
}

#[cfg(target_arch = "aarch64")]
impl Target for pulp::aarch64::Neon {
    type Vectors = [Self::f32s; 16];
    type Half = [Self::f32s; 8];
    const STRIP: usize = 4;
    const DENSE_FROM: usize = 40;

    native_limits!();
}

#[cfg(test)]
impl Target for pulp::Scalar128b {
    type Vectors = [Self::f32s; 16];
    type Half = [Self::f32s; 8];
    const STRIP: usize = 4;
    const DENSE_FROM: usize = 40;
}

#[cfg(test)]
impl Target for pulp::Scalar512b {
    type Vectors = [Self::f32s; 4];
    type Half = [Self::f32s; 2];
    const STRIP: usize = 4;
    const DENSE_FROM: usize = 32;
}

impl Line {
    /// Bit `i` is set where value `i` is below the other's.
    #[inline(always)]
    pub(crate) fn below<S: Target>(&self, simd: S, other: &Self) -> u64 {
        let [own, other] = [self, other].map(bytemuck::cast_ref::<Self, S::Vectors>);
        let mut mask = 0;
        for (index, (&own, &other)) in own.as_ref().iter().zip(other.as_ref()).enumerate() {
            mask |= simd.below(own, other) << (index * S::F32_LANES);
        }
        mask
    }

    /// The sum of the values.
    #[inline(always)]
    pub(crate) fn total<S: Target>(&self, simd: S) -> f32 {
        let mut sum = simd.splat_f32s(0.0);
        for &vector in bytemuck::cast_ref::<Self, S::Vectors>(self).as_ref() {
            sum = simd.add_f32s(sum, vector);
        }
        simd.reduce_sum_f32s(sum)
    }
}

/// Writes the transpose of up to 64 `rows` into `out`; missing rows count as zeros. The tile that
/// comes `next` is asked into the cache meanwhile.
#[inline(always)]
pub(crate) fn transpose_tile<S: Target>(
    simd: S,
    rows: &[Line],
    next: &[Line],
    out: &mut [Line; WIDTH],
) {
    let (whole, rest) = rows.as_chunks::<8>();
    for (index, rows) in whole.iter().enumerate() {
        let ahead = whole.get(index + 1).or(next.first_chunk()).unwrap_or(rows);
        simd.transpose(rows, ahead, out, index * 8);
    }
    if rows.len() < WIDTH {
        let mut last = [Line::ZERO; 8];
        last[..rest.len()].copy_from_slice(rest);
        simd.transpose(&last, &last, out, whole.len() * 8);
        for octet in whole.len() + 1..WIDTH / 8 {
            for line in out.iter_mut() {
                line.0.as_chunks_mut().0[octet] = [0.0; 8];
            }
        }
    }
}
