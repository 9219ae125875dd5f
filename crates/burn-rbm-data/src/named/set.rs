//! What a named set provides.

use std::fmt;

use crate::{Dataset, Labels, Result, Store};

/// A part of a named set.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Split {
    /// The rows to learn from.
    Train,
    /// The rows to choose settings on.
    Valid,
    /// The rows to report results on.
    Test,
}

impl Split {
    pub(crate) fn find(name: &str) -> Option<Self> {
        [Self::Train, Self::Valid, Self::Test]
            .into_iter()
            .find(|split| split.to_string() == name)
    }
}

impl fmt::Display for Split {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Train => "train",
            Self::Valid => "valid",
            Self::Test => "test",
        })
    }
}

pub(crate) struct NamedSet {
    pub(crate) name: &'static str,
    pub(crate) dataset: fn(Split, &Store) -> Result<Dataset>,
    pub(crate) labels: fn(Split, &Store) -> Result<Labels>,
}

impl PartialEq for NamedSet {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for NamedSet {}

impl fmt::Debug for NamedSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
