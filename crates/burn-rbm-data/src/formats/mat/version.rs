//! Which kind of MAT file this is.

use super::parts::damaged;
use crate::error::{Parsed, Problem, problem};
use crate::formats::element::ByteOrder;

const HEADER_BYTES: usize = 128;

enum Version {
    Four,
    Five(ByteOrder),
    Hdf5,
    /// Octave's own formats, which it gives to files called `.mat` as well.
    Octave,
    /// The start of a header, without its end.
    Damaged,
}

pub(super) fn is_mat(bytes: &[u8]) -> bool {
    identify(bytes).is_some()
}

pub(super) fn is_four(bytes: &[u8]) -> bool {
    matches!(identify(bytes), Some(Version::Four))
}

/// The byte order, and what follows the header.
pub(super) fn open(bytes: &[u8]) -> Parsed<(ByteOrder, &[u8])> {
    match identify(bytes) {
        Some(Version::Five(order)) => Ok((order, &bytes[HEADER_BYTES..])),
        Some(Version::Hdf5) => Err(save_again("a MATLAB v7.3 (HDF5) file")),
        Some(Version::Octave) => Err(save_again("a file in Octave's own format")),
        Some(Version::Four | Version::Damaged) | None => Err(damaged("its header is incomplete")),
    }
}

fn save_again(kind: &str) -> Problem {
    problem!(
        "this is {kind}, which is not supported; load it and save it again with save('data.mat', '-v7')"
    )
}

fn identify(bytes: &[u8]) -> Option<Version> {
    let starts_with = |text: &str| bytes.starts_with(text.as_bytes());
    // The text at the start is free, so the version at the end comes first.
    match bytes.get(HEADER_BYTES - 4..HEADER_BYTES) {
        Some(b"\x00\x01IM") => Some(Version::Five(ByteOrder::Little)),
        Some(b"\x01\x00MI") => Some(Version::Five(ByteOrder::Big)),
        Some(b"\x00\x02IM" | b"\x02\x00MI") => Some(Version::Hdf5),
        _ if starts_with("MATLAB 7.3 MAT") => Some(Version::Hdf5),
        _ if starts_with("MATLAB 5.0 MAT") => Some(Version::Damaged),
        _ if starts_with("# Created by Octave") || starts_with("Octave-1-") => {
            Some(Version::Octave)
        }
        _ => is_version_four(bytes).then_some(Version::Four),
    }
}

/// It has no magic number, but starts with a type, rows, columns, a flag and the length of a name.
fn is_version_four(bytes: &[u8]) -> bool {
    let Some((header, rest)) = bytes.split_first_chunk::<20>() else {
        return false;
    };
    let (words, _) = header.as_chunks::<4>();
    [u32::from_le_bytes, u32::from_be_bytes].iter().any(|read| {
        let [code, is_complex, length] = [0, 3, 4].map(|index| read(words[index]));
        let is_name = |name: &[u8]| matches!(name, [first, .., 0] if first.is_ascii_alphabetic());
        matches!(code, 0..=52 | 1000..=1052)
            && is_complex <= 1
            && rest.get(..length as usize).is_some_and(is_name)
    })
}
