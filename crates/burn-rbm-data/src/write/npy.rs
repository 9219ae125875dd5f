//! Arrays in NumPy's `.npy` format.

use std::io::{self, Write};

use npyz::{AutoSerialize, DType, Serialize, WriteOptions, WriterBuilder};

use crate::atomic::invalid;

/// NumPy's own limit.
const MAX_DIMENSIONS: usize = 64;

/// The header of an array of float32, which [`write_values`] fills.
pub(super) fn write_header(out: &mut impl Write, shape: &[usize]) -> io::Result<()> {
    let shape = Vec::from_iter(shape.iter().map(|&length| length as u64));
    let count = shape.iter().copied().try_fold(1, u64::checked_mul);
    if count.is_none() || shape.len() > MAX_DIMENSIONS {
        return Err(invalid("the array has too many values or dimensions"));
    }
    let options = WriteOptions::new_header_only().dtype(f32::default_dtype());
    options.shape(&shape).writer(out).write_header_only()?;
    Ok(())
}

/// The values as they lie, in the machine's byte order, which the header names.
pub(super) fn write_values(out: &mut impl Write, values: &[f32]) -> io::Result<()> {
    out.write_all(bytemuck::cast_slice(values))
}

/// A whole array with one axis.
pub(super) fn write_vector<T: Serialize>(
    out: &mut impl Write,
    dtype: DType,
    values: &[T],
) -> io::Result<()> {
    let shape = [values.len() as u64];
    let options = WriteOptions::new().dtype(dtype).shape(&shape);
    let mut writer = options.writer(out).begin_nd()?;
    values.iter().try_for_each(|value| writer.push(value))?;
    writer.finish()
}
