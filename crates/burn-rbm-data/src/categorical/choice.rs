//! How a caller says which columns are categorical.

/// Which columns hold levels instead of quantities.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Categorical {
    /// Every cell is a number.
    #[default]
    None,
    /// All but the label and ID columns.
    All,
    /// These, each a name, a position in the file from 1, or `last`.
    Columns(Vec<String>),
    /// These, as in [`Columns`](Self::Columns), and every other column of a text table that holds
    /// words and no number. It is an error if the words of such a column hardly recur.
    Inferred(Vec<String>),
}

/// An input column of a trained model.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct KnownColumn {
    pub(crate) name: Option<String>,
    pub(crate) levels: Option<Vec<String>>,
}

impl KnownColumn {
    /// A column with `levels` is categorical, and is coded by their order.
    pub fn new(name: Option<String>, levels: Option<Vec<String>>) -> Self {
        Self { name, levels }
    }
}
