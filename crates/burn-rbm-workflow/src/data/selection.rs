//! Data, with its labels and the rows to take.

use super::{Data, RowRange};

/// Some rows of some data, and perhaps their labels. Plain [`Data`] converts to all of its rows.
#[derive(Clone, Debug)]
pub struct Selection {
    pub(crate) data: Data,
    pub(crate) labels: Option<Data>,
    pub(crate) rows: Option<RowRange>,
}

impl Selection {
    /// All rows of the `data`.
    pub fn new(data: Data) -> Self {
        Self {
            data,
            labels: None,
            rows: None,
        }
    }

    /// Labels from elsewhere than a column of the data.
    pub fn with_labels(self, labels: impl Into<Option<Data>>) -> Self {
        Self {
            labels: labels.into(),
            ..self
        }
    }

    /// Only these rows.
    pub fn with_rows(self, rows: impl Into<Option<RowRange>>) -> Self {
        Self {
            rows: rows.into(),
            ..self
        }
    }
}

impl From<Data> for Selection {
    fn from(data: Data) -> Self {
        Self::new(data)
    }
}

impl From<&Data> for Selection {
    fn from(data: &Data) -> Self {
        Self::new(data.clone())
    }
}
