//! What differs between the instruction sets.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64 as x86;

use bytemuck::Pod;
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

    /// Bit `i` is set where `left[i] < right[i]`.
    #[inline(always)]
    fn below(self, left: &Line, right: &Line) -> u64 {
        mask_where(|index| left.0[index] < right.0[index])
    }

    /// Starts to bring a line into the cache.
    #[inline(always)]
    fn prefetch(self, _line: &Line) {}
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
        compare::<{ x86::_CMP_NEQ_UQ }>(self, values, &[from; WIDTH])
    }

    #[inline(always)]
    fn below(self, left: &Line, right: &Line) -> u64 {
        compare::<{ x86::_CMP_LT_OQ }>(self, &left.0, &right.0)
    }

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
    fn below(self, left: &Line, right: &Line) -> u64 {
        (*self).below(left, right)
    }

    #[inline(always)]
    fn prefetch(self, line: &Line) {
        (*self).prefetch(line);
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn compare<const HOW: i32>(simd: pulp::x86::V3, left: &[f32; WIDTH], right: &[f32; WIDTH]) -> u64 {
    let mut mask = 0;
    let pairs = left.as_chunks::<8>().0.iter().zip(right.as_chunks::<8>().0);
    for (index, (&left, &right)) in pairs.enumerate() {
        let holds = (simd.avx)._mm256_cmp_ps::<HOW>(bytemuck::cast(left), bytemuck::cast(right));
        mask |= (simd.avx._mm256_movemask_ps(holds) as u64) << (8 * index);
    }
    mask
}

#[cfg(target_arch = "aarch64")]
impl Target for pulp::aarch64::Neon {
    type Vectors = [Self::f32s; 16];
    type Half = [Self::f32s; 8];
    const STRIP: usize = 4;
    const DENSE_FROM: usize = 40;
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
        let first = whole.len() * 8;
        for (column, line) in out.iter_mut().enumerate() {
            line.0[first..].fill(0.0);
            for (value, row) in line.0[first..].iter_mut().zip(rest) {
                *value = row.0[column];
            }
        }
    }
}
