//! Transposing a 64 × 64 tile, which turns the downward pass into a sum of rows too.

use crate::isa::Target;
use crate::line::{Line, WIDTH};

/// Writes the transpose of up to 64 `rows` into `out`; missing rows count as zeros.
#[inline(always)]
pub(crate) fn tile<S: Target>(simd: S, rows: &[Line], out: &mut [Line; WIDTH]) {
    let (whole, rest) = rows.as_chunks::<8>();
    for (index, rows) in whole.iter().enumerate() {
        simd.transpose(rows, out, index * 8);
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

#[inline(always)]
pub(crate) fn portable(rows: &[Line; 8], out: &mut [Line; WIDTH], first: usize) {
    for (column, line) in out.iter_mut().enumerate() {
        for (value, row) in line.0[first..first + 8].iter_mut().zip(rows) {
            *value = row.0[column];
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(crate) fn avx(simd: pulp::x86::V3, rows: &[Line; 8], out: &mut [Line; WIDTH], first: usize) {
    use bytemuck::cast_ref;
    use std::arch::x86_64::{__m128, __m256};

    let avx = simd.avx;
    let slot = first / 8 % 8;
    for (quad, out) in out.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        // Rows `r` and `r + 4` share a register, so no shuffle has to cross its two halves.
        let mut pairs = [avx._mm256_setzero_ps(); 4];
        for (row, pair) in pairs.iter_mut().enumerate() {
            let low = cast_ref::<Line, [__m128; 16]>(&rows[row])[quad];
            let high = cast_ref::<Line, [__m128; 16]>(&rows[row + 4])[quad];
            *pair = avx._mm256_set_m128(high, low);
        }
        let [a, b, c, d] = pairs;
        let (ab_low, ab_high) = (avx._mm256_unpacklo_ps(a, b), avx._mm256_unpackhi_ps(a, b));
        let (cd_low, cd_high) = (avx._mm256_unpacklo_ps(c, d), avx._mm256_unpackhi_ps(c, d));
        let columns = [
            avx._mm256_shuffle_ps::<0x44>(ab_low, cd_low),
            avx._mm256_shuffle_ps::<0xEE>(ab_low, cd_low),
            avx._mm256_shuffle_ps::<0x44>(ab_high, cd_high),
            avx._mm256_shuffle_ps::<0xEE>(ab_high, cd_high),
        ];
        for (line, column) in out.iter_mut().zip(columns) {
            bytemuck::cast_mut::<Line, [__m256; 8]>(line)[slot] = column;
        }
    }
}
