//! Data, with its labels, its weights and the rows to take.

use super::{Data, RowRange};

/// Some rows of some data, and perhaps their labels and weights. Plain [`Data`] converts to all of its rows.
#[derive(Clone, Debug)]
pub struct Selection {
    pub(crate) data: Data,
    pub(crate) labels: Option<Data>,
    pub(crate) weights: Option<Data>,
    pub(crate) rows: Option<RowRange>,
    pub(crate) purpose: Purpose,
}

/// What some data is to the work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Purpose {
    Main,
    /// Validation or test data, which need not have the weight column of the training data.
    HeldOut,
}

impl Selection {
    /// All rows of the `data`.
    pub fn new(data: Data) -> Self {
        Self {
            data,
            labels: None,
            weights: None,
            rows: None,
            purpose: Purpose::Main,
        }
    }

    /// Labels from elsewhere than a column of the data.
    pub fn with_labels(self, labels: impl Into<Option<Data>>) -> Self {
        Self {
            labels: labels.into(),
            ..self
        }
    }

    /// A weight for each row of the data, from elsewhere than one of its columns.
    pub fn with_weights(self, weights: impl Into<Option<Data>>) -> Self {
        Self {
            weights: weights.into(),
            ..self
        }
    }

    pub(crate) fn held_out(self) -> Self {
        Self {
            purpose: Purpose::HeldOut,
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
