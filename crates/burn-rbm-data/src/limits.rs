//! Bounds on what a file can make us allocate.

use std::io::{self, Read};

use crate::Hint;
use crate::error::{Parsed, Problem, counted, problem};

const GIB: u64 = 1 << 30;

/// The largest file that is read into memory, before or after decompression.
pub(crate) const FILE_BYTES: u64 = 8 * GIB;

/// The most that `compressed` bytes may inflate to. Sparse data compresses nearly as well as a
/// bomb does, so the ratio only applies to large results.
pub(crate) fn inflated_bytes(compressed: usize) -> u64 {
    (compressed as u64)
        .saturating_mul(100)
        .clamp(GIB, FILE_BYTES)
}

/// Labels and IDs are held as text, at some 50 bytes a row however small they are in the file.
pub(crate) fn check_text_rows(rows: usize) -> Parsed<()> {
    const MOST: usize = 50_000_000;
    if rows > MOST {
        return Err(problem!(
            "it has more than the limit of {MOST} rows; split the file"
        ));
    }
    Ok(())
}

/// A sparse matrix can claim any shape, since its zeros take no room in its file. A row still
/// takes room in memory, and a column takes room in every batch and in the model.
pub(crate) fn check_sparse_shape([rows, columns]: [u64; 2]) -> Parsed<()> {
    const MOST_ROWS: u64 = 50_000_000;
    const MOST_COLUMNS: u64 = 2_000_000;
    if rows > MOST_ROWS {
        return Err(problem!(
            "the sparse matrix has {rows} rows, over the limit of {MOST_ROWS}; split it"
        ));
    }
    if columns > MOST_COLUMNS {
        return Err(problem!(
            "the sparse matrix has {columns} columns, over the limit of {MOST_COLUMNS}"
        )
        .advise("remove the rare ones")
        .pass([Hint::ColumnPerExample], "if they are the examples"));
    }
    Ok(())
}

/// Rows are filled in with their zeros whenever they are used, so a vast matrix takes a vast time.
/// Its file must be large enough to justify that.
pub(crate) fn check_sparse_cells(
    [rows, columns]: [usize; 2],
    nonzeros: usize,
    file_bytes: usize,
) -> Parsed<()> {
    const ALWAYS: u64 = 1_000_000_000;
    const RATIO: u64 = 100_000;
    let most = RATIO.saturating_mul(nonzeros.min(file_bytes) as u64);
    if rows as u64 * columns as u64 > most.max(ALWAYS) {
        return Err(problem!(
            "the sparse {rows} × {columns} matrix has only {} in {file_bytes} bytes, and beyond {ALWAYS} cells the limit is {RATIO} cells for each nonzero and each byte; remove the empty rows and columns",
            counted(nonzeros, "nonzero")
        ));
    }
    Ok(())
}

/// What a sparse matrix takes in memory is bounded as if it had been decompressed.
pub(crate) fn check_sparse_bytes(bytes: u64, file_bytes: usize) -> Parsed<()> {
    let limit = inflated_bytes(file_bytes);
    if bytes > limit {
        return Err(problem!(
            "the sparse matrix needs more than the limit of {} MiB; keep fewer rows or columns",
            limit >> 20
        ));
    }
    Ok(())
}

/// So is what the columns of a Parquet file take once they are decoded.
pub(crate) fn check_decoded_bytes(bytes: u64, file_bytes: usize) -> Parsed<()> {
    let limit = inflated_bytes(file_bytes);
    if bytes > limit {
        return Err(problem!(
            "its columns take more than the limit of {} MiB once they are decoded; keep fewer rows or columns",
            limit >> 20
        ));
    }
    Ok(())
}

pub(crate) fn check_column_levels(levels: usize) -> Parsed<()> {
    const MOST: usize = 10_000;
    if levels > MOST {
        return Err(problem!(
            "the column has more than {MOST} levels, which is too many for categories"
        )
        .pass(
            [Hint::IdColumn, Hint::IGNORED_COLUMNS],
            "if it holds codes or free text",
        )
        .then("; do not declare it categorical if it holds real numbers"));
    }
    Ok(())
}

/// A level takes some 150 bytes while a file is read.
pub(crate) fn check_all_levels(levels: usize) -> Parsed<()> {
    const MOST: usize = 10_000_000;
    if levels > MOST {
        return Err(
            problem!("the columns have more than the limit of {MOST} levels in all").remedy(
                "name fewer in",
                [Hint::Categorical],
                "",
            ),
        );
    }
    Ok(())
}

/// Each column of a file with categorical columns takes room, whatever it holds.
pub(crate) fn check_categorical_width(columns: usize) -> Parsed<()> {
    const MOST: usize = 1_000_000;
    if columns > MOST {
        return Err(problem!(
            "it has {columns} columns, over the limit of {MOST} for categorical data"
        )
        .advise("remove some")
        .pass([Hint::ColumnPerExample], "if they are the examples"));
    }
    Ok(())
}

/// A site of a protein has 21 units, each with a weight for every hidden unit.
pub(crate) fn check_sites(sites: usize) -> Parsed<()> {
    const MOST: usize = 40_000;
    if sites > MOST {
        return Err(problem!(
            "its sequences have {sites} sites, over the limit of {MOST}; keep one region, or only the sites that vary"
        ));
    }
    Ok(())
}

/// The largest picture, as a file and decoded.
pub(crate) const PICTURE_BYTES: u64 = GIB;

/// The most values in a set of patches, which is held in memory to be fitted and shuffled.
pub(crate) const PATCH_VALUES: usize = 500_000_000;

/// Several times what the largest ZCA matrix takes.
pub(crate) const PREPARATION_BYTES: u64 = 64 << 20;

/// A small file can claim any size, so this comes before decoding.
pub(crate) fn check_picture((width, height): (u32, u32), bytes: u64) -> Parsed<()> {
    const MOST_PIXELS: u64 = 250_000_000;
    const LONGEST_SIDE: u32 = 65_535;
    let pixels = u64::from(width) * u64::from(height);
    if pixels > MOST_PIXELS || width.max(height) > LONGEST_SIDE || bytes > PICTURE_BYTES {
        return Err(problem!(
            "at {width} × {height} pixels it is too large: the limits are {MOST_PIXELS} pixels, {LONGEST_SIDE} a side and {} MiB; crop or shrink it",
            PICTURE_BYTES >> 20
        ));
    }
    Ok(())
}

/// Shrinking takes 16 bytes or more for each pixel of its result.
pub(crate) fn check_working_picture((width, height): (u32, u32)) -> Parsed<()> {
    const MOST: u64 = 64_000_000;
    if u64::from(width) * u64::from(height) > MOST {
        return Err(problem!(
            "{width} × {height} pixels are over the limit of {MOST} to cut patches from"
        )
        .pass([Hint::MaxSide(Some(8000))], "or less"));
    }
    Ok(())
}

pub(crate) fn too_large_to_hold() -> Problem {
    problem!(
        "it holds more than the limit of {} MiB, and a larger file must be read in blocks: an uncompressed NPY file in C order, with an example a row and no column that is labels, weights, IDs, ignored or categorical; save it so, with numpy.save, or split it",
        FILE_BYTES >> 20
    )
}

pub(crate) fn too_large(limit: u64) -> io::Error {
    let message = format!("it holds more than the limit of {} MiB", limit >> 20);
    io::Error::new(io::ErrorKind::FileTooLarge, message)
}

/// Reads to the end, unless that lies beyond `limit` bytes.
pub(crate) fn read_at_most(reader: impl Read, expected: u64, limit: u64) -> io::Result<Vec<u8>> {
    if expected > limit {
        return Err(too_large(limit));
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(usize::try_from(expected).unwrap_or(usize::MAX))?;
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(too_large(limit));
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_stream_stops_at_the_limit() {
        let error = read_at_most(io::repeat(0), 0, 1 << 20).unwrap_err();
        assert_eq!(error.to_string(), "it holds more than the limit of 1 MiB");
        assert_eq!(read_at_most(&[7; 10][..], 0, 10).unwrap(), [7; 10]);
    }
}
