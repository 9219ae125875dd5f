//! Arrays that are stored row after row, converted as they are read so that no copy is held.
//!
//! Anything unusual or wrong gives `None`. The file is then read whole, which explains any fault.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use super::FORMATS;
use super::axes::Order;
use super::decoder::RowDecoder;
use super::gzip::{self, Gunzip};
use crate::{Dataset, Orientation, ReadOptions, limits};

/// Small enough to stay in the cache between being read and being converted.
const BLOCK_BYTES: usize = 1 << 17;

/// Room for a row is taken on the header's word, before its values are seen.
pub(super) const MOST_ROW_BYTES: usize = 64 << 20;

/// Room for any header that NumPy writes.
pub(super) const START_BYTES: u64 = 4096;

pub(crate) fn streamed(path: &Path, options: &ReadOptions) -> Option<Dataset> {
    // A pipe could not be read a second time.
    let size = path.metadata().ok().filter(|file| file.is_file())?.len();
    if size > limits::FILE_BYTES {
        return None;
    }
    let mut file = BufReader::with_capacity(BLOCK_BYTES / 2, File::open(path).ok()?);
    if gzip::is_one(file.fill_buf().ok()?) {
        let limit = limits::inflated_bytes(usize::try_from(size).ok()?);
        array(Gunzip::new(file), limit, options)
    } else {
        array(file, size, options)
    }
}

/// The array that `reader` holds, if it has at most `limit` bytes.
pub(super) fn array(mut reader: impl Read, limit: u64, options: &ReadOptions) -> Option<Dataset> {
    if !takes_rows_as_they_are(options) || options.gap_value.is_some() {
        return None;
    }
    let mut start = Vec::new();
    (reader.by_ref().take(START_BYTES).read_to_end(&mut start)).ok()?;
    let (header, data) = (FORMATS.iter()).find_map(|format| format.header?(&start).ok())?;
    let size = (header.data_bytes()).filter(|size| (1..=limit).contains(size))?;
    let mut left = usize::try_from(size).ok()?;
    let shape = Vec::from_iter(header.shape.iter().map(|&length| length as usize));
    let (_, example) = shape.split_first().filter(|_| header.order == Order::C)?;

    let (columns, known) = (example.iter().product(), options.known_columns.len());
    let mut decoder = RowDecoder::new(header.element, columns);
    if decoder.row_bytes > MOST_ROW_BYTES || ![0, columns].contains(&known) {
        return None;
    }
    let mut block = vec![0; BLOCK_BYTES.next_multiple_of(decoder.row_bytes).min(left)];
    let mut reader = data.chain(reader);
    while left > 0 {
        block.truncate(left);
        reader.read_exact(&mut block).ok()?;
        decoder.push(&block)?;
        left -= block.len();
    }
    // Reaching the end also makes a decompressor verify its checksum.
    reader.read(&mut [0]).ok().filter(|&extra| extra == 0)?;
    let mut dataset = Dataset::from(decoder.finish());
    dataset.set_example_shape(example);
    Some(dataset)
}

pub(super) fn takes_rows_as_they_are(options: &ReadOptions) -> bool {
    options.orientation == Orientation::RowPerExample
        && options.requested_columns().next().is_none()
        && !options.has_categories()
}
