//! A DATA argument.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use burn_rbm_data::{Source, Split};
use serde::{Deserialize, Serialize};

const SAMPLE_NAMES: [(&str, Split); 3] = [
    ("sample:train", Split::Train),
    ("sample:valid", Split::Valid),
    ("sample:test", Split::Test),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) enum Origin {
    /// A part of the digits that are built into the program.
    Sample(Split),
    Source(Source),
}

impl Origin {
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

    pub(crate) fn path(&self) -> Option<&Path> {
        match self {
            Self::Sample(_) => None,
            Self::Source(source) => source.path(),
        }
    }

    /// The file that is read, which standard input may be too.
    pub(crate) fn file(&self) -> Option<&Path> {
        match self.is_standard_input() {
            true => Some(Path::new("/dev/stdin")),
            false => self.path(),
        }
    }

    pub(crate) fn is_standard_input(&self) -> bool {
        matches!(self, Self::Source(source) if source.is_standard_input())
    }

    /// The same data, named so that it is found from any folder.
    pub(crate) fn absolute(&self) -> Self {
        match self {
            Self::Sample(_) => self.clone(),
            Self::Source(source) => Self::Source(source.absolute()),
        }
    }
}

impl FromStr for Origin {
    type Err = burn_rbm_data::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match SAMPLE_NAMES.iter().find(|(name, _)| *name == text) {
            Some(&(_, split)) => Ok(Self::Sample(split)),
            None => text.parse().map(Self::Source),
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sample(split) => {
                let mut names = SAMPLE_NAMES.iter().filter(|(_, named)| named == split);
                names.try_for_each(|(name, _)| formatter.write_str(name))
            }
            Self::Source(source) => source.fmt(formatter),
        }
    }
}

impl TryFrom<String> for Origin {
    type Error = burn_rbm_data::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Origin> for String {
    fn from(origin: Origin) -> Self {
        origin.to_string()
    }
}
