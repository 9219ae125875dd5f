//! Arrays that are too large for memory, and so stay in their files.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::FORMATS;
use super::array::Header;
use super::axes::Order;
use super::element::{Element, are_finite};
use super::grid::{locate, with_categories};
use super::stream::{MOST_ROW_BYTES, START_BYTES, takes_rows_as_they_are};
use crate::error::{Parsed, problem};
use crate::matrix::RowSource;
use crate::{Dataset, Matrix, ReadOptions, limits};

/// 256 KiB as floats, which is worth a seek on most disks.
const BLOCK_VALUES: u64 = 1 << 16;

/// A trainer holds hundreds of blocks, so one is at most this share of the limit on memory.
const BLOCKS_IN_THE_LIMIT: u64 = 1024;

/// Each of several processes reads a smaller file whole, and so draws its rows as one process would.
const LEAST_SHARED_BYTES: u64 = 16 << 20;

/// The file as a data set that is read on demand. `None` if it is to be read into memory.
pub(crate) fn left_on_disk(path: &Path, options: &ReadOptions) -> Parsed<Option<Dataset>> {
    let size = path.metadata().ok().filter(|file| file.is_file());
    let size = size.map_or(0, |file| file.len());
    let limit = options.memory_limit.unwrap_or(limits::FILE_BYTES);
    let must_stay = size > limits::FILE_BYTES;
    let readers = options
        .readers
        .clone()
        .filter(|_| size > LEAST_SHARED_BYTES);
    let is_shared = readers.is_some();
    if size <= limit && !must_stay && !is_shared {
        return Ok(None);
    }
    // Reading the file whole explains why it cannot be opened.
    let Ok((file, start)) = open(path) else {
        return Ok(None);
    };
    let split = FORMATS
        .iter()
        .find_map(|format| format.header?(&start).ok());
    let Some((header, data)) = split.filter(|(header, _)| has_plain_rows(header, options)) else {
        return match must_stay {
            true => Err(limits::too_large_to_hold()),
            false => Ok(None),
        };
    };
    let offset = (start.len() - data.len()) as u64;
    header.check(size.saturating_sub(offset))?;
    let shape = Vec::from_iter(header.shape.iter().map(|&length| length as usize));
    let array = ArrayFile {
        file: Mutex::new(file),
        offset,
        element: header.element,
        rows: shape[0],
        columns: shape[1..].iter().product(),
        may_have_gaps: options.gaps,
        gap_value: options.gap_value.as_ref().and_then(|gap| gap.number),
    };
    let block_values = match is_shared {
        // The processes' limits may differ, and their blocks must not.
        true => BLOCK_VALUES,
        false => BLOCK_VALUES.min(limit / BLOCKS_IN_THE_LIMIT / size_of::<f32>() as u64),
    };
    let block_rows = (block_values as usize / array.columns).max(1);
    let name = path.to_string_lossy();
    let (matrix, gaps) = Matrix::on_disk(&name, Box::new(array), block_rows, readers)?;
    // Zeros and ones may take a 64th of their file. Gaps are found in a copy of the whole of it.
    if !must_stay && !is_shared && gaps.is_none() && matrix.bytes_in_memory() <= limit {
        return Ok(None);
    }
    let mut dataset = Dataset::from(matrix);
    dataset.gaps = gaps;
    dataset.set_example_shape(&shape[1..]);
    with_categories(dataset, options).map(Some)
}

/// The file, and its first bytes.
fn open(path: &Path) -> io::Result<(File, Vec<u8>)> {
    let file = File::open(path)?;
    let mut start = Vec::new();
    (&file).take(START_BYTES).read_to_end(&mut start)?;
    Ok((file, start))
}

/// Whether each row of the matrix is one short stretch of the file.
fn has_plain_rows(header: &Header, options: &ReadOptions) -> bool {
    let size = header.element.size() as u64;
    let example = header.shape.iter().skip(1);
    let row_bytes = example.fold(size, |bytes, &length| bytes.saturating_mul(length));
    header.order == Order::C
        && row_bytes <= MOST_ROW_BYTES as u64
        && takes_rows_as_they_are(options)
}

struct ArrayFile {
    file: Mutex<File>,
    /// Where the values start.
    offset: u64,
    element: Element,
    rows: usize,
    columns: usize,
    may_have_gaps: bool,
    gap_value: Option<f32>,
}

impl ArrayFile {
    fn bytes(&self, rows: &Range<usize>) -> io::Result<Vec<u8>> {
        let row_bytes = self.columns * self.element.size();
        let position = self.offset + rows.start as u64 * row_bytes as u64;
        let mut bytes = vec![0; rows.len() * row_bytes];
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(position))?;
        file.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    /// Names the first cell that is neither a finite number nor a gap.
    fn check_cells(&self, bytes: &[u8], first_row: usize) -> Parsed<()> {
        for (index, cell) in bytes.chunks(self.element.size()).enumerate() {
            let is_gap = |value: f64| value.is_nan() || Some(value as f32) == self.gap_value;
            if !(self.may_have_gaps && self.element.wide(cell).is_some_and(is_gap)) {
                let row = first_row + index / self.columns;
                let located = |problem| locate(problem, row, index % self.columns);
                self.element.number(cell).map_err(located)?;
            }
        }
        Ok(())
    }
}

impl RowSource for ArrayFile {
    fn size(&self) -> [usize; 2] {
        [self.rows, self.columns]
    }

    fn read(&self, rows: Range<usize>) -> Parsed<Vec<f32>> {
        let bytes = self.bytes(&rows).map_err(|error| {
            let row = rows.start + 1;
            problem!("row {row} cannot be read ({error}); the file must stay as it is while in use")
        })?;
        let mut values = Vec::new();
        let are_numbers = self.element.convert(&bytes, &mut values).is_some();
        if let Some(gap) = self.gap_value {
            for value in values.iter_mut().filter(|value| **value == gap) {
                *value = f32::NAN;
            }
        }
        let is_sound = are_numbers
            && match self.may_have_gaps {
                true => !values
                    .iter()
                    .fold(false, |any, value| any | value.is_infinite()),
                false => are_finite(&values),
            };
        if !is_sound {
            self.check_cells(&bytes, rows.start)?;
        }
        Ok(values)
    }
}
