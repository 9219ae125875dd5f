//! Random positions and orders that a seed determines.

/// The SplitMix64 generator.
pub(super) struct Random(u64);

impl Random {
    pub(super) fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// A number in `0..bound`.
    pub(super) fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = self.0;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((u128::from(bits ^ (bits >> 31)) * bound as u128) >> 64) as usize
    }

    pub(super) fn shuffle_rows(&mut self, values: &mut [f32], columns: usize) {
        for last in (1..values.len() / columns).rev() {
            let other = self.below(last + 1);
            if other < last {
                let (head, tail) = values.split_at_mut(last * columns);
                head[other * columns..][..columns].swap_with_slice(&mut tail[..columns]);
            }
        }
    }
}
