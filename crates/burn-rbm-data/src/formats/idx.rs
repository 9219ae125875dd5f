//! IDX, the format of MNIST: two zeros, a type, a rank, then big-endian dimensions and values.

use super::Format;
use super::array::{Array, Header};
use super::axes::Order;
use super::element::{ByteOrder, Element, Kind};
use crate::error::{Parsed, problem};

pub(super) const FORMAT: Format = Format {
    name: "IDX",
    has_named_arrays: false,
    recognises: |input| element(input.bytes).is_some(),
    header: Some(split),
    dataset: |input| parse(input.bytes)?.dataset(input.options),
    labels: |input| parse(input.bytes)?.labels(input.options),
};

fn element(bytes: &[u8]) -> Option<Element> {
    let (kind, size) = match bytes.first_chunk()? {
        [0, 0, 0x08] => (Kind::Unsigned, 1),
        [0, 0, 0x09] => (Kind::Signed, 1),
        [0, 0, 0x0b] => (Kind::Signed, 2),
        [0, 0, 0x0c] => (Kind::Signed, 4),
        [0, 0, 0x0d] => (Kind::Float, 4),
        [0, 0, 0x0e] => (Kind::Float, 8),
        _ => return None,
    };
    Element::new(kind, size, ByteOrder::Big)
}

fn parse(bytes: &[u8]) -> Parsed<Array<'_>> {
    let (header, data) = split(bytes)?;
    Array::new(&header, data)
}

fn split(bytes: &[u8]) -> Parsed<(Header, &[u8])> {
    let parts = || {
        let (&[.., rank], rest) = bytes.split_first_chunk::<4>()?;
        Some((
            element(bytes)?,
            rest.split_at_checked(4 * usize::from(rank))?,
        ))
    };
    let (element, (dimensions, data)) = parts().ok_or_else(|| {
        problem!("the file is truncated within its IDX header; copy or save it again")
    })?;
    let (dimensions, _) = dimensions.as_chunks::<4>();
    let shape: Vec<u64> = dimensions
        .iter()
        .map(|&length| u32::from_be_bytes(length).into())
        .collect();
    let order = Order::C;
    Ok((
        Header {
            shape,
            element,
            order,
        },
        data,
    ))
}
