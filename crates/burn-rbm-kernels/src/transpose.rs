//! Transposing eight rows of a 64 × 64 tile, which turns the downward pass into a sum of rows too.

use crate::line::{Line, WIDTH};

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
pub(crate) fn avx(
    simd: pulp::x86::V3,
    rows: &[Line; 8],
    ahead: &[Line; 8],
    out: &mut [Line; WIDTH],
    first: usize,
) {
    use bytemuck::{cast_mut, cast_ref};
    use std::arch::x86_64::{__m128, __m256, _MM_HINT_T0};

    let avx = simd.avx;
    let slot = first / 8 % 8;
    for (octet, out) in out.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        for part in ahead[octet].0.as_chunks::<16>().0 {
            simd.sse._mm_prefetch::<_MM_HINT_T0>(part.as_ptr().cast());
        }
        // Rows `r` and `r + 4` share a register, so no shuffle has to cross its two halves.
        let mut quads = [[avx._mm256_setzero_ps(); 4]; 2];
        for row in 0..4 {
            let [upper, lower] = [&rows[row], &rows[row + 4]];
            let whole = |line| cast_ref::<Line, [__m256; 8]>(line)[octet];
            let half = |line, half: usize| cast_ref::<Line, [__m128; 16]>(line)[2 * octet + half];
            quads[0][row] = avx._mm256_insertf128_ps::<1>(whole(upper), half(lower, 0));
            let second = avx._mm256_castps128_ps256(half(upper, 1));
            quads[1][row] = avx._mm256_blend_ps::<0xF0>(second, whole(lower));
        }
        for ([a, b, c, d], out) in quads.into_iter().zip(out.as_chunks_mut::<4>().0) {
            let (ab_low, ab_high) = (avx._mm256_unpacklo_ps(a, b), avx._mm256_unpackhi_ps(a, b));
            let (cd_low, cd_high) = (avx._mm256_unpacklo_ps(c, d), avx._mm256_unpackhi_ps(c, d));
            let columns = [
                avx._mm256_shuffle_ps::<0x44>(ab_low, cd_low),
                avx._mm256_shuffle_ps::<0xEE>(ab_low, cd_low),
                avx._mm256_shuffle_ps::<0x44>(ab_high, cd_high),
                avx._mm256_shuffle_ps::<0xEE>(ab_high, cd_high),
            ];
            for (line, column) in out.iter_mut().zip(columns) {
                cast_mut::<Line, [__m256; 8]>(line)[slot] = column;
            }
        }
    }
}
