//! Where a matrix is not zero.

use crate::line::WIDTH;

/// For a matrix of zeros and ones this is all that a product reads: a thirty-second of the bytes,
/// which counts when another core wrote them.
#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    /// A mask of the values that are not zero for each line, panel by panel.
    pub(crate) masks: Vec<u64>,
    /// Whether all those values are one.
    pub(crate) binary: bool,
}

/// Transposes 64 × 64 bits, by swapping the off-diagonal quarters of ever smaller squares.
#[inline(always)]
pub(crate) fn transpose_bits(masks: &mut [u64; WIDTH]) {
    #[inline(always)]
    fn swap<const HALF: usize>(masks: &mut [u64; WIDTH]) {
        let low = u64::MAX / ((1 << HALF) + 1);
        for square in masks.chunks_exact_mut(2 * HALF) {
            let (upper, lower) = square.split_at_mut(HALF);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let differing = (*upper >> HALF ^ *lower) & low;
                *upper ^= differing << HALF;
                *lower ^= differing;
            }
        }
    }
    swap::<32>(masks);
    swap::<16>(masks);
    swap::<8>(masks);
    swap::<4>(masks);
    swap::<2>(masks);
    swap::<1>(masks);
}
