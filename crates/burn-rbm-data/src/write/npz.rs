//! Several arrays in NumPy's `.npz` format.

use std::io::{Cursor, Write};
use std::path::Path;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::npy;
use crate::atomic::{invalid, write_with};
use crate::error::{Result, quoted};

/// Writes float32 arrays, each a name, a shape and values in row order, as `numpy.savez` would.
pub fn write_npz(path: &Path, arrays: &[(&str, &[usize], &[f32])]) -> Result<()> {
    write_with(path, |file| {
        // In memory first: a `ZipWriter` that is dropped after a failed write prints the error.
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        for &(name, shape, values) in arrays {
            let count = shape
                .iter()
                .try_fold(1usize, |count, &length| count.checked_mul(length));
            if count != Some(values.len()) {
                let (name, count) = (quoted(name), values.len());
                return Err(invalid(format!(
                    "array {name} has {count} values, which do not fill shape {shape:?}"
                )));
            }
            let options = SimpleFileOptions::default()
                .compression_method(CompressionMethod::Stored)
                .large_file(size_of_val(values) >= 1 << 31);
            archive.start_file(npyz::npz::file_name_from_array_name(name), options)?;
            npy::write_header(&mut archive, shape)?;
            npy::write_values(&mut archive, values)?;
        }
        file.write_all(archive.finish()?.get_ref())
    })
}
