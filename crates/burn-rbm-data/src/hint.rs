//! The options that a message can point to.

use std::fmt;

use crate::{Header, IndexBase};

/// An option that a [`Message`](crate::Message) names, with its value if one is meant.
///
/// It displays as Rust. A program with flags or keywords of its own
/// [spells](crate::Message::spelled) it its own way.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hint {
    /// [`ReadOptions::with_label_column`](crate::ReadOptions::with_label_column).
    LabelColumn,
    /// [`ReadOptions::with_id_column`](crate::ReadOptions::with_id_column).
    IdColumn,
    /// [`ReadOptions::with_weight_column`](crate::ReadOptions::with_weight_column).
    WeightColumn,
    /// [`ReadOptions::with_ignored_columns`](crate::ReadOptions::with_ignored_columns), with the
    /// positions from 1 of those that are meant, if any are.
    IgnoredColumns(Vec<usize>),
    /// [`ReadOptions::with_categorical`](crate::ReadOptions::with_categorical).
    Categorical,
    /// [`ReadOptions::with_header`](crate::ReadOptions::with_header).
    Header(Header),
    /// [`Orientation::ColumnPerExample`](crate::Orientation::ColumnPerExample).
    ColumnPerExample,
    /// [`ReadOptions::with_index_base`](crate::ReadOptions::with_index_base).
    IndexBase(IndexBase),
    /// [`ReadOptions::with_encoding`](crate::ReadOptions::with_encoding).
    Encoding,
    /// [`ReadOptions::with_alphabet`](crate::ReadOptions::with_alphabet).
    Alphabet,
    /// [`read_ratings`](crate::read_ratings).
    Ratings,
    /// [`Recipe::with_max_side`](crate::patches::Recipe::with_max_side), with a side that would do.
    MaxSide(Option<usize>),
}

impl Hint {
    pub(crate) const HEADER: Self = Self::Header(Header::Present);
    pub(crate) const NO_HEADER: Self = Self::Header(Header::Absent);
    pub(crate) const IGNORED_COLUMNS: Self = Self::IgnoredColumns(Vec::new());
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LabelColumn => write!(f, "`with_label_column`"),
            Self::IdColumn => write!(f, "`with_id_column`"),
            Self::WeightColumn => write!(f, "`with_weight_column`"),
            Self::IgnoredColumns(columns) if columns.is_empty() => {
                write!(f, "`with_ignored_columns`")
            }
            Self::IgnoredColumns(columns) => write!(f, "`with_ignored_columns` for {columns:?}"),
            Self::Categorical => write!(f, "`with_categorical`"),
            Self::Header(header) => write!(f, "`Header::{header:?}`"),
            Self::ColumnPerExample => write!(f, "`Orientation::ColumnPerExample`"),
            Self::IndexBase(base) => write!(f, "`IndexBase::{base:?}`"),
            Self::Encoding => write!(f, "`with_encoding`"),
            Self::Alphabet => write!(f, "`with_alphabet`"),
            Self::Ratings => write!(f, "`read_ratings`"),
            Self::MaxSide(None) => write!(f, "`with_max_side`"),
            Self::MaxSide(Some(side)) => write!(f, "`with_max_side(Some({side}))`"),
        }
    }
}
