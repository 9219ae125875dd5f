//! The element types of binary arrays.

use half::f16;

use crate::Hint;
use crate::error::{Parsed, problem};
use crate::matrix::as_byte;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Bool,
    Unsigned,
    Signed,
    Float,
    /// Byte strings, padded with zeros.
    Bytes,
    /// UTF-32 strings, padded with zeros.
    Unicode,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum ByteOrder {
    Little,
    Big,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Element {
    kind: Kind,
    size: usize,
    order: ByteOrder,
}

impl Element {
    /// `None` if the kind does not come in `size` bytes.
    pub(super) fn new(kind: Kind, size: usize, order: ByteOrder) -> Option<Self> {
        let exists = match kind {
            Kind::Bool => size == 1,
            Kind::Unsigned | Kind::Signed => matches!(size, 1 | 2 | 4 | 8),
            Kind::Float => matches!(size, 2 | 4 | 8),
            Kind::Bytes | Kind::Unicode => size > 0,
        };
        exists.then_some(Self { kind, size, order })
    }

    pub(super) fn size(self) -> usize {
        self.size
    }

    /// Whether each of these bytes is an element and its own value.
    pub(super) fn are_bytes(self, bytes: &[u8]) -> bool {
        let all_bits = || bytes.iter().fold(0, |all, byte| all | byte);
        match (self.kind, self.size) {
            (Kind::Unsigned, 1) => true,
            (Kind::Signed, 1) => all_bits() < 0x80,
            (Kind::Bool, _) => all_bits() <= 1,
            _ => false,
        }
    }

    /// Whether its bytes are this machine's `f32`.
    pub(super) fn is_single(self) -> bool {
        let is_native = (self.order == ByteOrder::Little) == cfg!(target_endian = "little");
        (self.kind, self.size) == (Kind::Float, 4) && is_native
    }

    pub(super) fn kind(self) -> Kind {
        self.kind
    }

    #[inline]
    pub(super) fn number(self, bytes: &[u8]) -> Parsed<f32> {
        let value = self.wide(bytes).ok_or_else(|| {
            problem!("the array holds text, not numbers")
                .advise("use it as labels")
                .pass([Hint::Categorical], "")
        })?;
        rounded(value)
    }

    /// The element as a 64-bit float, unless it is text.
    #[inline]
    pub(super) fn wide(self, bytes: &[u8]) -> Option<f64> {
        match self.kind {
            Kind::Bool => Some(f64::from(bytes[0] != 0)),
            Kind::Unsigned => Some(self.unsigned(bytes) as f64),
            Kind::Signed => Some(self.signed(bytes) as f64),
            Kind::Float => Some(self.float(bytes)),
            Kind::Bytes | Kind::Unicode => None,
        }
    }

    /// Elements that follow one another, in `out`. `None` unless all are finite numbers.
    pub(super) fn numbers<'a>(self, bytes: &[u8], out: &'a mut Vec<f32>) -> Option<&'a [f32]> {
        self.convert(bytes, out)?;
        are_finite(out).then_some(out)
    }

    /// The same, finite or not. `None` if they are text.
    pub(super) fn convert(self, bytes: &[u8], out: &mut Vec<f32>) -> Option<()> {
        out.clear();
        // The common types get loops of their own, which vectorize.
        match (self.kind, self.size, self.order) {
            (Kind::Unsigned, 1, _) => convert(bytes, out, |[byte]| byte.into()),
            (Kind::Signed, 1, _) => convert(bytes, out, |[byte]| byte.cast_signed().into()),
            (Kind::Bool, ..) => convert(bytes, out, |[byte]| (byte != 0).into()),
            (Kind::Float, 4, ByteOrder::Little) => convert(bytes, out, f32::from_le_bytes),
            (Kind::Float, 8, ByteOrder::Little) => {
                convert(bytes, out, |bytes| f64::from_le_bytes(bytes) as f32);
            }
            (Kind::Signed, 4, ByteOrder::Little) => {
                convert(bytes, out, |bytes| i32::from_le_bytes(bytes) as f32);
            }
            (Kind::Signed, 8, ByteOrder::Little) => {
                convert(bytes, out, |bytes| i64::from_le_bytes(bytes) as f64 as f32);
            }
            _ => {
                for bytes in bytes.chunks(self.size) {
                    out.push(self.wide(bytes)? as f32);
                }
            }
        }
        Some(())
    }

    /// The element, if it is exactly an integer from 0 to 255.
    #[inline]
    pub(super) fn byte(self, bytes: &[u8]) -> Option<u8> {
        match self.kind {
            Kind::Bool => Some(u8::from(bytes[0] != 0)),
            Kind::Unsigned => self.unsigned(bytes).try_into().ok(),
            Kind::Signed => self.signed(bytes).try_into().ok(),
            Kind::Float => as_byte(self.float(bytes)),
            Kind::Bytes | Kind::Unicode => None,
        }
    }

    /// The element, if it is an integer that could be an index.
    #[inline]
    pub(super) fn natural(self, bytes: &[u8]) -> Option<usize> {
        match self.kind {
            Kind::Unsigned => self.unsigned(bytes).try_into().ok(),
            Kind::Signed => self.signed(bytes).try_into().ok(),
            _ => None,
        }
    }

    /// The element as it would be typed, with no digits lost.
    pub(super) fn text(self, bytes: &[u8]) -> Parsed<String> {
        let text = match self.kind {
            Kind::Bool => Some(u8::from(bytes[0] != 0).to_string()),
            Kind::Unsigned => Some(self.unsigned(bytes).to_string()),
            Kind::Signed => Some(self.signed(bytes).to_string()),
            Kind::Float if self.size == 8 => Some(self.float(bytes).to_string()),
            Kind::Float => Some((self.float(bytes) as f32).to_string()),
            Kind::Bytes => String::from_utf8(bytes.to_vec()).ok(),
            Kind::Unicode => bytes
                .chunks(4)
                .map(|unit| char::from_u32(self.unsigned(unit) as u32))
                .collect(),
        };
        text.map(|text| text.trim_end_matches('\0').to_owned())
            .ok_or_else(|| problem!("the text is not valid Unicode; save it as an array of str"))
    }

    #[inline]
    fn unsigned(self, bytes: &[u8]) -> u64 {
        let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        match self.order {
            ByteOrder::Big => bytes.iter().fold(0, append),
            ByteOrder::Little => bytes.iter().rfold(0, append),
        }
    }

    fn signed(self, bytes: &[u8]) -> i64 {
        let unused = 64 - 8 * self.size;
        ((self.unsigned(bytes) << unused) as i64) >> unused
    }

    #[inline]
    fn float(self, bytes: &[u8]) -> f64 {
        let bits = self.unsigned(bytes);
        match self.size {
            2 => f16::from_bits(bits as u16).into(),
            4 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }
}

/// The value as the matrix holds it.
#[inline]
pub(super) fn rounded(value: f64) -> Parsed<f32> {
    match value as f32 {
        rounded if rounded.is_finite() => Ok(rounded),
        _ if value.is_finite() => Err(problem!(
            "{value:e} is too large for a 32-bit float; rescale the column"
        )),
        _ => Err(problem!(
            "{value} is not a finite number; replace it or remove the row"
        )),
    }
}

/// It has no early exit, so that it vectorizes.
pub(super) fn are_finite(values: &[f32]) -> bool {
    values
        .iter()
        .fold(true, |all, value| all & value.is_finite())
}

fn convert<const SIZE: usize>(bytes: &[u8], out: &mut Vec<f32>, read: impl Fn([u8; SIZE]) -> f32) {
    out.extend(bytes.as_chunks().0.iter().map(|&element| read(element)));
}
