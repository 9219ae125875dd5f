//! Decompression within limits.

use std::borrow::Cow;
use std::io::{ErrorKind, Read};

use flate2::bufread::MultiGzDecoder;

use crate::error::{Parsed, problem};
use crate::limits;

pub(super) fn is_gzip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x1f\x8b")
}

/// The contents of a gzip file, or any other file as it is.
pub(super) fn gunzip(bytes: &[u8]) -> Parsed<Cow<'_, [u8]>> {
    if !is_gzip(bytes) {
        return Ok(Cow::Borrowed(bytes));
    }
    // The size at the end of a gzip file is noise if the file was cut short.
    inflate(MultiGzDecoder::new(bytes), 0, bytes.len()).map(Cow::Owned)
}

/// Drains a decoder of a `compressed`-byte file, which claims to give `claimed` bytes.
pub(super) fn inflate(decoder: impl Read, claimed: u64, compressed: usize) -> Parsed<Vec<u8>> {
    let limit = limits::inflated_bytes(compressed);
    limits::read_at_most(decoder, claimed, limit).map_err(|error| match error.kind() {
        ErrorKind::FileTooLarge | ErrorKind::OutOfMemory => {
            problem!("it is too large to decompress ({error}); unpack or split it first")
        }
        _ => problem!(
            "the compressed data is truncated or damaged ({error}); copy or download it again"
        ),
    })
}
