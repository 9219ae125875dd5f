//! Where data comes from.

use std::path::Path;
use std::str::FromStr;

use burn_rbm_data::{Held, Source, Split};

use super::Memory;
use crate::declaration::forms::as_text;

/// Rows, labels or weights that are yet to be read.
///
/// It is parsed from the name of a file, of an array or sheet in one (`data.npz:x`), of a named set
/// (`mnist:train`, `sample:test`), or from `-` for standard input. Data in memory is treated just as
/// a file with the same contents is.
#[derive(Clone, Debug, PartialEq, derive_more::Display)]
#[non_exhaustive]
pub enum Data {
    /// A part of the digits that are built in.
    #[display("sample:{_0}")]
    Sample(Split),
    /// A file, a named set or standard input.
    Source(Source),
    /// See [`bytes`](Self::bytes), [`table`](Self::table), [`array`](Self::array) and [`held`](Self::held).
    #[display("{}", _0.name)]
    Memory(Memory),
}

impl Data {
    /// The contents of a file in any format. Messages call it `name`.
    pub fn bytes(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self::Memory(Memory::new(name, bytes.into()))
    }

    /// Columns with these `names`, and `rows` of numbers or words. An empty cell or NaN is a gap.
    pub fn table<Row: IntoIterator<Item: ToString>>(
        names: impl IntoIterator<Item: ToString>,
        rows: impl IntoIterator<Item = Row>,
    ) -> Self {
        Self::Memory(Memory::table(names, rows))
    }

    /// Numbers in row-major order, in which NaN is a gap. The `shape` is `[rows, columns]`, or
    /// `[rows, height, width]` for pictures, or `[rows]` for labels or weights.
    pub fn array<T: npyz::AutoSerialize>(
        values: &[T],
        shape: &[usize],
    ) -> crate::error::Result<Self> {
        Memory::array(values, shape).map(Self::Memory)
    }

    /// An array, a sparse matrix or a frame that another library holds. Messages call it `name`.
    pub fn held(name: &str, values: Held) -> Self {
        Self::Memory(Memory::held(name, values))
    }

    /// Another part of the same named set, if this is its training part.
    pub(crate) fn companion(&self, split: Split) -> Option<Self> {
        match self {
            Self::Sample(Split::Train) => Some(Self::Sample(split)),
            Self::Source(source) if source.split() == Some(Split::Train) => {
                source.sibling(split).map(Self::Source)
            }
            _ => None,
        }
    }

    /// The file, if it is one.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Source(source) => source.path(),
            _ => None,
        }
    }

    /// The file that is read, which standard input may be too.
    pub fn file(&self) -> Option<&Path> {
        match self.is_standard_input() {
            true => Some(Path::new("/dev/stdin")),
            false => self.path(),
        }
    }

    /// Whether it is `-`.
    pub fn is_standard_input(&self) -> bool {
        matches!(self, Self::Source(source) if source.is_standard_input())
    }

    /// The same data, named so that it is found from any folder.
    pub(crate) fn absolute(&self) -> Self {
        match self {
            Self::Source(source) => Self::Source(source.absolute()),
            _ => self.clone(),
        }
    }
}

as_text!(Data);

/// The file itself, whatever it is called.
impl From<&Path> for Data {
    fn from(path: &Path) -> Self {
        Self::Source(path.into())
    }
}

impl FromStr for Data {
    type Err = burn_rbm_data::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let samples = [Split::Train, Split::Valid, Split::Test].map(Self::Sample);
        match samples
            .into_iter()
            .find(|sample| sample.to_string() == text)
        {
            Some(sample) => Ok(sample),
            None => text.parse().map(Self::Source),
        }
    }
}
