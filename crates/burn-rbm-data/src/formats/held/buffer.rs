//! Numbers of one type, in memory that is shared with their owner.

use bytes::Bytes;
use npyz::DType;

use crate::error::{Parsed, Result, problem, quoted};
use crate::formats::element::{Element, Kind};
use crate::formats::npy;
use crate::formats::numbers::Numbers;

/// Numbers of one type that follow one another. They must not change while they are in use.
#[derive(Clone, PartialEq)]
pub struct Buffer {
    pub(super) bytes: Bytes,
    pub(super) element: Element,
}

impl Buffer {
    /// `dtype` is NumPy's name for the type of the numbers in the `bytes`, such as `<f4` or `|b1`.
    ///
    /// [`Bytes::from_owner`] takes any memory without a copy.
    pub fn new(bytes: impl Into<Bytes>, dtype: &str) -> Result<Self> {
        Self::checked(bytes.into(), dtype).map_err(|problem| problem.in_file("the array"))
    }

    fn checked(bytes: Bytes, dtype: &str) -> Parsed<Self> {
        let no_number = || problem!("{} is no type of numbers", quoted(dtype));
        let element = npy::element(DType::Plain(dtype.parse().map_err(|_| no_number())?))?;
        if matches!(element.kind(), Kind::Bytes | Kind::Unicode) {
            return Err(no_number());
        }
        if !bytes.len().is_multiple_of(element.size()) {
            return Err(problem!("its bytes end within a number"));
        }
        Ok(Self { bytes, element })
    }

    pub(super) fn numbers(&self) -> Numbers<'_> {
        Numbers {
            element: self.element,
            data: &self.bytes,
        }
    }
}
