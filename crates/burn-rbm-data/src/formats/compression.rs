//! Decompression within limits.

use std::borrow::Cow;
use std::io::{self, Cursor, ErrorKind, Read};

use flate2::bufread::MultiGzDecoder;
use zip::ZipArchive;

use crate::error::{Parsed, Problem, problem};
use crate::limits;

/// Room for more than this is taken only once the whole is known to be within the limit.
const UNMEASURED_BYTES: u64 = 32 << 20;

pub(super) fn is_gzip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x1f\x8b")
}

/// The contents of a gzip file, or any other file as it is.
pub(super) fn gunzip(bytes: &[u8]) -> Parsed<Cow<'_, [u8]>> {
    if !is_gzip(bytes) {
        return Ok(Cow::Borrowed(bytes));
    }
    // The size at the end of a gzip file is noise if the file was cut short, so it is measured.
    let (limit, mut decoder) = (
        limits::inflated_bytes(bytes.len()),
        MultiGzDecoder::new(bytes),
    );
    let mut start = Vec::new();
    (decoder
        .by_ref()
        .take(UNMEASURED_BYTES)
        .read_to_end(&mut start))
    .map_err(explained)?;
    match io::copy(&mut decoder.take(limit), &mut io::sink()).map_err(explained)? {
        0 => Ok(Cow::Owned(start)),
        rest => {
            drop(start);
            inflate(
                MultiGzDecoder::new(bytes),
                UNMEASURED_BYTES + rest,
                bytes.len(),
            )
            .map(Cow::Owned)
        }
    }
}

/// Drains a decoder of a `compressed`-byte file, which claims to give `claimed` bytes.
pub(super) fn inflate(decoder: impl Read, claimed: u64, compressed: usize) -> Parsed<Vec<u8>> {
    let limit = limits::inflated_bytes(compressed);
    limits::read_at_most(decoder, claimed, limit).map_err(explained)
}

/// Whether all the files of a zip archive can be read within the limit, whatever they claim.
pub(super) fn check_archive(bytes: &[u8]) -> Parsed<()> {
    let limit = limits::inflated_bytes(bytes.len());
    let measure = || {
        let mut archive = ZipArchive::new(Cursor::new(bytes))?;
        let mut room = limit;
        for index in 0..archive.len() {
            let file = archive.by_index(index)?;
            let size = match file.size() {
                claimed if claimed > room => claimed,
                _ => io::copy(&mut file.take(room + 1), &mut io::sink())?,
            };
            room = (room.checked_sub(size)).ok_or_else(|| limits::too_large(limit))?;
        }
        Ok(())
    };
    measure().map_err(explained)
}

fn explained(error: io::Error) -> Problem {
    match error.kind() {
        ErrorKind::FileTooLarge | ErrorKind::OutOfMemory => {
            problem!("it is too large to decompress ({error}); unpack or split it first")
        }
        _ => problem!(
            "the compressed data is truncated or damaged ({error}); copy or download it again"
        ),
    }
}
