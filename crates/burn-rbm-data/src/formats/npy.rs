//! NumPy's `.npy`: a Python dictionary that describes an array, then its values.
//!
//! The dictionary has three fixed keys, which are looked up directly. A general parser of Python
//! literals would let a crafted header nest without bound.

use super::Format;
use super::array::{Array, Header};
use super::axes::Order;
use super::element::{ByteOrder, Element, Kind};
use crate::error::{Parsed, Problem, problem, quoted};

const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy's own limit.
const MAX_DIMENSIONS: usize = 64;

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
    let (header, data) = dictionary(bytes).ok_or_else(damaged)?;
    let element = element(field(header, "descr").ok_or_else(damaged)?)?;
    let order = match field(header, "fortran_order") {
        Some(value) if value.starts_with("False") => Order::C,
        Some(value) if value.starts_with("True") => Order::Fortran,
        _ => return Err(damaged()),
    };
    let shape = dimensions(header).ok_or_else(damaged)?;
    Ok((
        Header {
            shape,
            element,
            order,
        },
        data,
    ))
}

/// The shape, from the start of a file.
pub(super) fn shape(bytes: &[u8]) -> Option<Vec<u64>> {
    dimensions(dictionary(bytes)?.0)
}

fn damaged() -> Problem {
    problem!("the NPY header is truncated or damaged; copy or save the file again")
}

/// The dictionary and the values.
fn dictionary(bytes: &[u8]) -> Option<(&str, &[u8])> {
    let (length, rest) = match *bytes.strip_prefix(MAGIC)? {
        [1, 0, a, b, ref rest @ ..] => (u32::from_le_bytes([a, b, 0, 0]), rest),
        [2 | 3, 0, a, b, c, d, ref rest @ ..] => (u32::from_le_bytes([a, b, c, d]), rest),
        _ => return None,
    };
    let (header, data) = rest.split_at_checked(length as usize)?;
    Some((str::from_utf8(header).ok()?, data))
}

/// The dictionary's text from the start of a key's value.
fn field<'a>(header: &'a str, key: &str) -> Option<&'a str> {
    let rest = header.split_once(key)?.1.strip_prefix(['\'', '"'])?;
    Some(rest.trim_start().strip_prefix(':')?.trim_start())
}

fn dimensions(header: &str) -> Option<Vec<u64>> {
    let (tuple, _) = field(header, "shape")?.strip_prefix('(')?.split_once(')')?;
    let lengths = tuple.trim().split_terminator(',');
    if lengths.clone().count() > MAX_DIMENSIONS {
        return None;
    }
    // Python 2 wrote long integers as `28L`.
    lengths
        .map(|length| length.trim().trim_end_matches('L').parse().ok())
        .collect()
}

fn element(value: &str) -> Parsed<Element> {
    if value.starts_with('[') {
        return Err(problem!(
            "arrays with named fields are not supported; save a plain array of numbers"
        ));
    }
    let dtype = value.split(['\'', '"']).nth(1).ok_or_else(damaged)?;
    let code = dtype.trim_start_matches(['<', '>', '|', '=']);
    if code.starts_with('O') {
        return Err(problem!(
            "the array holds pickled Python objects, which are unsafe to read; save it with .astype(float) or .astype(str)"
        ));
    }
    let order = if dtype.starts_with('>') {
        ByteOrder::Big
    } else {
        ByteOrder::Little
    };
    let known = || {
        let (letter, size) = code.split_at_checked(1)?;
        let size: usize = size.parse().ok()?;
        match letter {
            "b" => Element::new(Kind::Bool, size, order),
            "u" => Element::new(Kind::Unsigned, size, order),
            "i" => Element::new(Kind::Signed, size, order),
            "f" => Element::new(Kind::Float, size, order),
            "S" => Element::new(Kind::Bytes, size, order),
            "U" => Element::new(Kind::Unicode, size.checked_mul(4)?, order),
            _ => None,
        }
    };
    known().ok_or_else(|| {
        problem!(
            "the dtype {} is not supported; save the array with .astype(\"float32\")",
            quoted(dtype)
        )
    })
}
