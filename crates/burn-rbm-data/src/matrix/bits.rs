//! Rows of zeros and ones, eight to a byte. Each row starts on a new byte.

/// The eight floats of every byte, so that unpacking is one 32-byte copy a byte.
static FLOATS: [[f32; 8]; 256] = {
    let mut table = [[0.0; 8]; 256];
    let mut index = 0;
    while index < 256 * 8 {
        let (byte, bit) = (index / 8, index % 8);
        table[byte][bit] = ((byte >> bit) & 1) as f32;
        index += 1;
    }
    table
};

pub(super) fn row_bytes(columns: usize) -> usize {
    columns.div_ceil(8)
}

/// Packs a row whose values are all 0 or 1.
#[inline]
pub(super) fn pack(values: &[u8], out: &mut [u8]) {
    // The product has the lowest bit of byte i at bit 56 + i, and no two terms meet.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let gather = |word: u64| (word.wrapping_mul(GATHER) >> 56) as u8;
    let (eights, rest) = values.as_chunks::<8>();
    for (byte, &eight) in out.iter_mut().zip(eights) {
        *byte = gather(u64::from_le_bytes(eight));
    }
    if !rest.is_empty() {
        out[eights.len()] = gather(short_word(rest));
    }
}

pub(super) fn unpack(row: &[u8], out: &mut [f32]) {
    let (eights, rest) = out.as_chunks_mut::<8>();
    for (eight, &byte) in eights.iter_mut().zip(row) {
        *eight = FLOATS[usize::from(byte)];
    }
    if let Some(&byte) = row.get(eights.len()) {
        rest.copy_from_slice(&FLOATS[usize::from(byte)][..rest.len()]);
    }
}

pub(super) fn get(row: &[u8], column: usize) -> u8 {
    (row[column / 8] >> (column % 8)) & 1
}

pub(super) fn set(row: &mut [u8], column: usize) {
    row[column / 8] |= 1 << (column % 8);
}

pub(super) fn count(packed: &[u8]) -> u64 {
    words(packed).map(|word| u64::from(word.count_ones())).sum()
}

#[inline]
pub(super) fn for_each_one(row: &[u8], mut visit: impl FnMut(usize)) {
    for (index, mut word) in words(row).enumerate() {
        while word != 0 {
            visit(64 * index + word.trailing_zeros() as usize);
            word &= word - 1;
        }
    }
}

/// Eight bytes at a time, the first lowest. Zeros fill the last word.
#[inline]
pub(super) fn words(bytes: &[u8]) -> impl Iterator<Item = u64> {
    let (eights, rest) = bytes.as_chunks::<8>();
    let whole = eights.iter().map(|&eight| u64::from_le_bytes(eight));
    whole.chain((!rest.is_empty()).then(|| short_word(rest)))
}

fn short_word(bytes: &[u8]) -> u64 {
    (bytes.iter()).rfold(0, |word, &byte| word << 8 | u64::from(byte))
}
