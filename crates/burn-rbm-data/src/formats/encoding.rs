//! Bytes to text: UTF-8, UTF-16 or Windows-1252.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::error::{Parsed, problem};

/// How much of a file is examined to tell text from binary.
const SNIFFED: usize = 1024;

/// Bounds the memory that the cells of one row can take.
const MAX_LINE_BYTES: usize = 32 << 20;

pub(super) fn is_text(bytes: &[u8]) -> bool {
    let is_binary = |byte: &u8| matches!(byte, 0..=8 | 14..=25 | 28..=31);
    declared(bytes).is_some() || !bytes.iter().take(SNIFFED).any(is_binary)
}

pub(super) fn decode(bytes: &[u8]) -> Parsed<Cow<'_, str>> {
    let text = match declared(bytes) {
        Some((encoding, mark)) => encoding
            .decode_without_bom_handling_and_without_replacement(&bytes[mark..])
            .ok_or_else(|| {
                problem!(
                    "the {} text is truncated or damaged; save it again",
                    encoding.name()
                )
            })?,
        None => {
            // DOS programs end text with Ctrl-Z.
            let bytes = bytes.strip_suffix(b"\x1a").unwrap_or(bytes);
            UTF_8
                .decode_without_bom_handling_and_without_replacement(bytes)
                .unwrap_or_else(|| WINDOWS_1252.decode_without_bom_handling(bytes).0)
        }
    };
    let mut blocks = text.as_bytes().chunks_exact(MAX_LINE_BYTES);
    if blocks.any(|block| !block.iter().any(|byte| matches!(byte, b'\n' | b'\r'))) {
        return Err(problem!(
            "a line is longer than the limit of {} MiB; put each example on its own line",
            MAX_LINE_BYTES >> 20
        ));
    }
    Ok(text)
}

/// The first lines or so, by which to tell one text format from another.
pub(super) fn start(bytes: &[u8]) -> Cow<'_, str> {
    const START_BYTES: usize = 1 << 16;
    let (encoding, mark) = declared(bytes).unwrap_or((UTF_8, 0));
    let start = &bytes[mark..bytes.len().min(START_BYTES)];
    encoding.decode_without_bom_handling(start).0
}

/// Each line and its number from 1, whatever ends it.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (&str, usize)> {
    text.lines().flat_map(|line| line.split('\r')).zip(1..)
}

/// The encoding, and the length of its byte-order mark. UTF-16 without a mark gives itself away
/// by a zero in every other byte.
fn declared(bytes: &[u8]) -> Option<(&'static Encoding, usize)> {
    Encoding::for_bom(bytes).or_else(|| {
        let (units, _) = bytes[..bytes.len().min(SNIFFED)].as_chunks::<2>();
        let is_mostly_ascii = |read: fn([u8; 2]) -> u16| {
            let ascii = units
                .iter()
                .filter(|&&unit| matches!(read(unit), 9 | 10 | 13 | 32..127));
            !units.contains(&[0, 0]) && 2 * ascii.count() > units.len()
        };
        if is_mostly_ascii(u16::from_le_bytes) {
            Some((UTF_16LE, 0))
        } else {
            is_mostly_ascii(u16::from_be_bytes).then_some((UTF_16BE, 0))
        }
    })
}
