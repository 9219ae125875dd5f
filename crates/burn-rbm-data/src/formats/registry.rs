//! The choice of a format for a file.

use super::{FORMATS, Format, Input, compression, unsupported, variants, zipped};
use crate::error::{Parsed, problem, quoted};
use crate::{Dataset, Labels};

pub(crate) fn dataset(input: Input) -> Parsed<Dataset> {
    unpacked(input, |input| (format_of(input)?.dataset)(input))
}

pub(crate) fn labels(input: Input) -> Parsed<Labels> {
    if input.options.lists_variants {
        return unpacked(input, variants::names);
    }
    unpacked(input, |input| (format_of(input)?.labels)(input))
}

/// Calls `read` with the file itself, or with what it holds if it is compressed or zipped.
pub(super) fn unpacked<T>(input: Input, read: fn(Input) -> Parsed<T>) -> Parsed<T> {
    let bytes = &compression::decompress(input.bytes)?;
    let input = Input { bytes, ..input };
    match zipped::member(input)? {
        Some(member) => read(Input {
            bytes: &member.bytes,
            array: member.array,
            ..input
        }),
        None => read(input),
    }
}

pub(super) fn format_of(input: Input) -> Parsed<&'static Format> {
    if input.bytes.is_empty() {
        return Err(problem!("the file is empty"));
    }
    unsupported::check(input)?;
    let format = FORMATS
        .iter()
        .find(|format| (format.recognises)(input))
        .ok_or_else(|| unsupported::refuse("a binary file of unknown kind").of_encoding())?;
    match input.array {
        Some(array) if !format.has_named_arrays => Err(problem!(
            "this format ({}) has no named arrays; leave out {}",
            format.name,
            quoted(&format!(":{array}"))
        )),
        _ => Ok(format),
    }
}
