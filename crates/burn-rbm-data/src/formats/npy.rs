//! NumPy's `.npy`: a Python dictionary that describes an array, then its values.
//!
//! `npyz` reads the dictionary. The values are converted as those of every other array are.

use npyz::{DType, Endianness, NpyHeader, TypeChar};

use super::Format;
use super::array::{Array, Header};
use super::axes::Order;
use super::element::{ByteOrder, Element, Kind};
use crate::error::{Parsed, Problem, problem, quoted};

const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy's own limits.
const MAX_DIMENSIONS: usize = 64;
const MAX_DICTIONARY_BYTES: usize = 10_000;

pub(super) const FORMAT: Format = Format {
    name: "NPY",
    has_named_arrays: false,
    recognises: |input| input.bytes.starts_with(MAGIC),
    header: Some(split),
    dataset: |input| parse(input.bytes)?.dataset(input.options),
    labels: |input| parse(input.bytes)?.labels(input.options),
};

pub(super) fn parse(bytes: &[u8]) -> Parsed<Array<'_>> {
    let (header, data) = split(bytes)?;
    Array::new(&header, data)
}

pub(super) fn split(bytes: &[u8]) -> Parsed<(Header, &[u8])> {
    let (text, data) = dictionary(bytes).ok_or_else(damaged)?;
    if text.contains("[(") {
        return Err(problem!(
            "arrays with named fields are not supported; save a plain array of numbers"
        ));
    }
    let header = interpret(text).ok_or_else(damaged)?;
    let header = Header {
        shape: header.shape().to_vec(),
        element: element(header.dtype())?,
        order: match header.order() {
            npyz::Order::C => Order::C,
            npyz::Order::Fortran => Order::Fortran,
        },
    };
    Ok((header, data))
}

/// The shape, from the start of a file.
pub(super) fn shape(bytes: &[u8]) -> Option<Vec<u64>> {
    Some(interpret(dictionary(bytes)?.0)?.shape().to_vec())
}

fn damaged() -> Problem {
    problem!("the NPY header is truncated or damaged; copy or save the file again")
}

/// The dictionary and the values. `npyz` would allocate whatever length the file claims.
fn dictionary(bytes: &[u8]) -> Option<(&str, &[u8])> {
    let (length, rest) = match *bytes.strip_prefix(MAGIC)? {
        [1, 0, a, b, ref rest @ ..] => (u32::from_le_bytes([a, b, 0, 0]), rest),
        [2 | 3, 0, a, b, c, d, ref rest @ ..] => (u32::from_le_bytes([a, b, c, d]), rest),
        _ => return None,
    };
    let (header, data) = rest.split_at_checked(length as usize)?;
    let header = str::from_utf8(header).ok()?;
    Some((&header[..=header.rfind('}')?], data))
}

fn interpret(dictionary: &str) -> Option<NpyHeader> {
    if dictionary.len() > MAX_DICTIONARY_BYTES {
        return None;
    }
    // Python 2 wrote long integers as `28L`, and `=` is the machine's own byte order.
    let text = dictionary.replace(['L', '\n'], " ").replace('=', "<");
    if !is_plain(&text) {
        return None;
    }
    let length = (text.len() as u16).to_le_bytes();
    let header = [MAGIC, &[1, 0], &length, text.as_bytes()].concat();
    let header = NpyHeader::from_reader(&header[..]).ok()?;
    (header.shape().len() <= MAX_DIMENSIONS).then_some(header)
}

/// `npyz` takes any Python literal. Deep nesting would overflow its stack, and a vast shape its
/// count of values.
fn is_plain(text: &str) -> bool {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let product = words
        .filter(|word| word.starts_with(|first: char| first.is_ascii_digit()))
        .try_fold(1u64, |product, word| {
            product.checked_mul(word.parse::<u64>().ok()?.max(1))
        });
    product.is_some() && !text.contains(['+', '-']) && text.matches(['{', '[', '(']).count() <= 3
}

pub(super) fn element(dtype: DType) -> Parsed<Element> {
    if dtype.uses_pickled_array() {
        return Err(problem!(
            "the array holds pickled Python objects, which are unsafe to read; save it with .astype(float) or .astype(str)"
        ));
    }
    let DType::Plain(dtype) = dtype else {
        return Err(damaged());
    };
    let order = match dtype.endianness() {
        Endianness::Big => ByteOrder::Big,
        _ => ByteOrder::Little,
    };
    let kind = match dtype.type_char() {
        TypeChar::Bool => Some(Kind::Bool),
        TypeChar::Uint => Some(Kind::Unsigned),
        TypeChar::Int => Some(Kind::Signed),
        TypeChar::Float => Some(Kind::Float),
        TypeChar::ByteStr => Some(Kind::Bytes),
        TypeChar::UnicodeStr => Some(Kind::Unicode),
        _ => None,
    };
    let element = kind.and_then(|kind| Element::new(kind, dtype.num_bytes()?, order));
    element.ok_or_else(|| {
        problem!(
            "the dtype {} is not supported; save the array with .astype(\"float32\")",
            quoted(&dtype.to_string())
        )
    })
}
