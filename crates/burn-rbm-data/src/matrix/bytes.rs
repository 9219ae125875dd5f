//! Values that are integers from 0 to 255. The loops have no early exit, so that they vectorize.

/// From here on a float has no fraction, so adding it leaves an integer in the lowest bits.
pub(super) const FIRST_WHOLE: f32 = (1 << 23) as f32;

/// So few values that a count of them fits a byte, which keeps the vector lanes narrow.
const BLOCK: usize = 192;

#[inline]
pub(crate) fn as_byte(value: f64) -> Option<u8> {
    (f64::from(value as u8) == value).then_some(value as u8)
}

/// The same values in `buffer`, if all are bytes.
pub(super) fn narrow<'a>(values: &[f32], buffer: &'a mut Vec<u8>) -> Option<&'a [u8]> {
    buffer.resize(values.len(), 0);
    let mut is_exact = true;
    for (byte, &value) in buffer.iter_mut().zip(values) {
        // `as u8` saturates, which is several times slower.
        let low = (value + FIRST_WHOLE).to_bits() & 0xff;
        is_exact &= low as f32 == value;
        *byte = low as u8;
    }
    is_exact.then_some(buffer)
}

pub(super) fn count_above(values: &[u8], bound: u8) -> u64 {
    let in_block = |block: &[u8]| block.iter().map(|&v| u8::from(v > bound)).sum::<u8>();
    values.chunks(BLOCK).map(in_block).map(u64::from).sum()
}

pub(super) fn max(values: &[u8]) -> u8 {
    values.iter().copied().fold(0, u8::max)
}
