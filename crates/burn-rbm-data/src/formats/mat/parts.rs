//! The tagged runs of bytes that all of a MAT file is made of, which MATLAB calls data elements.

use crate::error::{Parsed, Problem, problem};
use crate::formats::element::{ByteOrder, Element, Kind};
use crate::formats::numbers::Numbers;

pub(super) const MATRIX: u32 = 14;
pub(super) const COMPRESSED: u32 = 15;
pub(super) const UTF8: u32 = 16;

/// A type and a length.
pub(super) const TAG_BYTES: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub(super) code: u32,
    pub(super) data: &'a [u8],
    pub(super) order: ByteOrder,
}

/// Parts, one after another.
#[derive(Clone, Copy)]
pub(super) struct Parts<'a> {
    rest: &'a [u8],
    order: ByteOrder,
}

impl<'a> Parts<'a> {
    pub(super) fn new(bytes: &'a [u8], order: ByteOrder) -> Self {
        Self { rest: bytes, order }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    /// The type and the length that the next part claims, and the size of its tag.
    pub(super) fn tag(&self) -> Parsed<(u32, usize, usize)> {
        let [first, second, ..] = *self.rest.as_chunks::<4>().0 else {
            return Err(cut_short());
        };
        let [first, second] = [first, second].map(match self.order {
            ByteOrder::Little => u32::from_le_bytes,
            ByteOrder::Big => u32::from_be_bytes,
        });
        // Up to four bytes of data can take the place of the length, which joins the type.
        match first >> 16 {
            0 => Ok((first, second as usize, TAG_BYTES)),
            length @ 1..=4 => Ok((first & 0xffff, length as usize, TAG_BYTES / 2)),
            _ => Err(damaged("a tag makes no sense")),
        }
    }

    pub(super) fn next(&mut self) -> Parsed<Part<'a>> {
        let (code, length, start) = self.tag()?;
        let data = self.rest[start..].get(..length).ok_or_else(cut_short)?;
        let end = match code {
            COMPRESSED => start + length,
            _ => (start + length).next_multiple_of(TAG_BYTES),
        };
        self.rest = self.rest.get(end..).unwrap_or_default();
        Ok(Part {
            code,
            data,
            order: self.order,
        })
    }
}

impl<'a> Part<'a> {
    /// The parts within a matrix.
    pub(super) fn inside(self) -> Parts<'a> {
        Parts::new(self.data, self.order)
    }

    /// MATLAB stores values in the smallest type that holds them, whatever their class.
    pub(super) fn numbers(self) -> Parsed<Numbers<'a>> {
        let (kind, size) = match self.code {
            1 => (Kind::Signed, 1),
            2 => (Kind::Unsigned, 1),
            3 => (Kind::Signed, 2),
            // 17 and 18 are UTF-16 and UTF-32.
            4 | 17 => (Kind::Unsigned, 2),
            5 => (Kind::Signed, 4),
            6 | 18 => (Kind::Unsigned, 4),
            7 => (Kind::Float, 4),
            9 => (Kind::Float, 8),
            12 => (Kind::Signed, 8),
            13 => (Kind::Unsigned, 8),
            _ => return Err(damaged("values have an unknown type")),
        };
        self.numbers_as(kind, size)
    }

    pub(super) fn numbers_as(self, kind: Kind, size: usize) -> Parsed<Numbers<'a>> {
        let data = self.data;
        Element::new(kind, size, self.order)
            .filter(|_| data.len().is_multiple_of(size))
            .map(|element| Numbers { element, data })
            .ok_or_else(cut_short)
    }
}

pub(super) fn damaged(fault: &str) -> Problem {
    problem!("the MAT file is truncated or damaged ({fault}); copy or save it again")
}

fn cut_short() -> Problem {
    damaged("a variable ends early")
}
