//! Arrays in NumPy's `.npy` format.

use std::io::{self, Write};

use super::atomic::invalid;

const MAGIC_AND_VERSION: &[u8] = b"\x93NUMPY\x01\x00";

/// The values start at a multiple of this, so that they can be memory-mapped.
const ALIGNMENT: usize = 64;

/// The header of an array of float32, which [`write_values`] fills.
pub(super) fn write_header(out: &mut impl Write, shape: &[usize]) -> io::Result<()> {
    write_typed_header(out, "<f4", shape)
}

pub(super) fn write_typed_header(
    out: &mut impl Write,
    dtype: &str,
    shape: &[usize],
) -> io::Result<()> {
    let shape = match shape {
        [length] => format!("{length},"),
        _ => Vec::from_iter(shape.iter().map(usize::to_string)).join(", "),
    };
    let header = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({shape}), }}");
    let start = MAGIC_AND_VERSION.len() + size_of::<u16>();
    let width = (start + header.len() + 1).next_multiple_of(ALIGNMENT) - start - 1;
    let length =
        u16::try_from(width + 1).map_err(|_| invalid("the array has too many dimensions"))?;
    out.write_all(MAGIC_AND_VERSION)?;
    out.write_all(&length.to_le_bytes())?;
    writeln!(out, "{header:width$}")
}

/// Safe code cannot view floats as bytes, so they pass through a buffer that stays in the cache.
/// On a little-endian machine, filling it compiles to a plain copy.
pub(super) fn write_values(out: &mut impl Write, values: &[f32]) -> io::Result<()> {
    const BLOCK: usize = 1 << 16;
    let mut bytes = Vec::new();
    values.chunks(BLOCK).try_for_each(|block| {
        bytes.clear();
        bytes.extend(block.iter().map(|value| value.to_le_bytes()));
        out.write_all(bytes.as_flattened())
    })
}
