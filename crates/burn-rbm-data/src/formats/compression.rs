//! Decompression within limits.

use std::borrow::Cow;
use std::io::{self, Cursor, ErrorKind, Read};

use bzip2::bufread::MultiBzDecoder;
use lzma_rust2::XzReader;
use zip::ZipArchive;

use super::gzip::{self, Gunzip};
use crate::error::{Parsed, Problem, problem};
use crate::limits;

/// Room for more than this is taken only once the whole is known to be within the limit.
const UNMEASURED_BYTES: u64 = 32 << 20;

/// Several times what `xz -9` needs.
const XZ_DICTIONARY_KIB: u32 = 512 << 10;

/// `None` if the file is not compressed.
fn decoder(bytes: &[u8]) -> Option<Box<dyn Read + '_>> {
    match bytes {
        _ if gzip::is_one(bytes) => Some(Box::new(Gunzip::new(bytes))),
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] => {
            Some(Box::new(MultiBzDecoder::new(bytes)))
        }
        [0xfd, b'7', b'z', b'X', b'Z', ..] => Some(Box::new(XzReader::new_mem_limit(
            bytes,
            true,
            XZ_DICTIONARY_KIB,
        ))),
        _ => None,
    }
}

/// The contents of a gzip, bzip2 or xz file, or any other file as it is.
pub(super) fn decompress(bytes: &[u8]) -> Parsed<Cow<'_, [u8]>> {
    let Some((mut trial, again)) = decoder(bytes).zip(decoder(bytes)) else {
        return Ok(Cow::Borrowed(bytes));
    };
    // The size at the end of a file is noise if the file was cut short, so it is measured.
    let limit = limits::inflated_bytes(bytes.len());
    let mut start = Vec::new();
    (trial
        .by_ref()
        .take(UNMEASURED_BYTES)
        .read_to_end(&mut start))
    .map_err(explained)?;
    match io::copy(&mut trial.take(limit), &mut io::sink()).map_err(explained)? {
        0 => Ok(Cow::Owned(start)),
        rest => {
            drop(start);
            inflate(again, UNMEASURED_BYTES + rest, bytes.len()).map(Cow::Owned)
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
