//! What a caller can tell the readers.

use crate::Store;

/// Whether a table's first row holds the names of its columns.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Header {
    /// Decide from the contents, and fail if they allow both readings.
    #[default]
    Detect,
    /// It does.
    Present,
    /// It is data.
    Absent,
}

/// How to read a file. A column is given by its name, its position from 1, or `last`.
#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    pub(crate) label_column: Option<String>,
    pub(crate) id_column: Option<String>,
    pub(crate) header: Header,
    pub(crate) expected_rows: Option<usize>,
    pub(crate) store: Store,
}

impl ReadOptions {
    /// Takes this column out of the matrix, as the labels.
    pub fn with_label_column(mut self, name: impl Into<String>) -> Self {
        self.label_column = Some(name.into());
        self
    }

    /// Takes this column out of the matrix, as the rows' identifiers.
    pub fn with_id_column(mut self, name: impl Into<String>) -> Self {
        self.id_column = Some(name.into());
        self
    }

    /// Says whether a table has a header.
    pub fn with_header(mut self, header: Header) -> Self {
        self.header = header;
        self
    }

    /// Says how many labels a file must hold, which settles whether its first line is a header.
    /// It has no effect on reading data.
    pub fn with_expected_rows(mut self, rows: usize) -> Self {
        self.expected_rows = Some(rows);
        self
    }

    /// Says where named sets are kept, in place of [`Store::from_env`].
    pub fn with_store(mut self, store: Store) -> Self {
        self.store = store;
        self
    }
}
