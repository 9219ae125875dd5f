//! Where data comes from.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use burn_rbm_data::{Source, Split};
use serde::{Deserialize, Serialize};

use super::Memory;

const SAMPLE_NAMES: [(&str, Split); 3] = [
    ("sample:train", Split::Train),
    ("sample:valid", Split::Valid),
    ("sample:test", Split::Test),
];

/// Rows or labels that are yet to be read.
///
/// It is parsed from the name of a file, of an array or sheet in one (`data.npz:x`), of a named set
/// (`mnist:train`, `sample:test`), or from `-` for standard input. Data in memory is treated just as
/// a file with the same contents is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[non_exhaustive]
pub enum Data {
    /// A part of the digits that are built in.
    Sample(Split),
    /// A file, a named set or standard input.
    Source(Source),
    /// See [`bytes`](Self::bytes), [`table`](Self::table) and [`array`](Self::array).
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
    /// `[rows, height, width]` for pictures, or `[rows]` for labels.
    pub fn array<T: npyz::AutoSerialize>(
        values: &[T],
        shape: &[usize],
    ) -> crate::error::Result<Self> {
        Memory::array(values, shape).map(Self::Memory)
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

impl FromStr for Data {
    type Err = burn_rbm_data::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match SAMPLE_NAMES.iter().find(|(name, _)| *name == text) {
            Some(&(_, split)) => Ok(Self::Sample(split)),
            None => text.parse().map(Self::Source),
        }
    }
}

impl fmt::Display for Data {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sample(split) => {
                let mut names = SAMPLE_NAMES.iter().filter(|(_, named)| named == split);
                names.try_for_each(|(name, _)| formatter.write_str(name))
            }
            Self::Source(source) => source.fmt(formatter),
            Self::Memory(memory) => formatter.write_str(&memory.name),
        }
    }
}

impl TryFrom<String> for Data {
    type Error = burn_rbm_data::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Data> for String {
    fn from(data: Data) -> Self {
        data.to_string()
    }
}
