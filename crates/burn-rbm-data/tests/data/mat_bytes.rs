//! Big-endian MAT files built byte by byte, for what SciPy does not write.

use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;

pub(crate) const CELL: u32 = 1;
pub(crate) const CHAR: u32 = 4;
pub(crate) const SPARSE: u32 = 5;
pub(crate) const DOUBLE: u32 = 6;
pub(crate) const LOGICAL: u32 = 0x200;

pub(crate) fn file(variables: &[Vec<u8>]) -> Vec<u8> {
    let header = format!("{:124}\x01\x00MI", "MATLAB 5.0 MAT-file");
    [header.into_bytes(), variables.concat()].concat()
}

/// A data element, in the small form where it fits.
pub(crate) fn part(code: u32, data: &[u8]) -> Vec<u8> {
    let length = data.len() as u32;
    let mut bytes = match length {
        1..=4 => words(&[length << 16 | code]),
        _ => words(&[code, length]),
    };
    bytes.extend(data);
    bytes.resize(bytes.len().next_multiple_of(8), 0);
    bytes
}

pub(crate) fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}

pub(crate) fn variable(name: &str, flags: u32, shape: &[u32], values: &[Vec<u8>]) -> Vec<u8> {
    let start = [
        part(6, &words(&[flags, 0])),
        part(5, &words(shape)),
        part(1, name.as_bytes()),
    ];
    part(14, &[start.concat(), values.concat()].concat())
}

/// Doubles stored as bytes, column after column.
pub(crate) fn doubles(name: &str, shape: &[u32], values: &[u8]) -> Vec<u8> {
    variable(name, DOUBLE, shape, &[part(2, values)])
}

/// As MATLAB writes it: a byte an entry, tagged as doubles.
pub(crate) fn sparse_logical(name: &str, shape: &[u32], rows: &[u32], starts: &[u32]) -> Vec<u8> {
    let values = [
        part(5, &words(rows)),
        part(5, &words(starts)),
        part(9, &vec![1; rows.len()]),
    ];
    variable(name, SPARSE | LOGICAL, shape, &values)
}

pub(crate) fn cells(name: &str, strings: &[String]) -> Vec<u8> {
    let cell = |text: &String| {
        let units: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        variable("", CHAR, &[1, units.len() as u32 / 2], &[part(4, &units)])
    };
    variable(
        name,
        CELL,
        &[1, strings.len() as u32],
        &Vec::from_iter(strings.iter().map(cell)),
    )
}

pub(crate) fn compressed(variable: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(variable).unwrap();
    let data = encoder.finish().unwrap();
    [words(&[15, data.len() as u32]), data].concat()
}
