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

pub(super) fn pack(values: &[u8], columns: usize) -> Vec<u8> {
    values
        .chunks(columns.max(1))
        .flat_map(|row| row.chunks(8))
        .map(|eight| eight.iter().rfold(0, |byte, bit| byte << 1 | bit))
        .collect()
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

/// Sets a bit that is still zero.
pub(super) fn set(row: &mut [u8], column: usize, bit: u8) {
    row[column / 8] |= bit << (column % 8);
}
