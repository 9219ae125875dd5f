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

/// What becomes of a cell whose level a trained model has not seen.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum UnseenLevels {
    /// It is an error.
    #[default]
    Refuse,
    /// It is read as a [gap](crate::Dataset::gaps), and one notice counts such cells.
    /// [`write_filled`](crate::write_filled) leaves it as it was.
    Gap,
}

/// An input column of a trained model.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct KnownColumn {
    pub(crate) name: Option<String>,
    pub(crate) levels: Option<Vec<String>>,
    pub(crate) unseen_levels: UnseenLevels,
}

impl KnownColumn {
    /// A column with `levels` is categorical, and is coded by their order.
    pub fn new(name: Option<String>, levels: Option<Vec<String>>) -> Self {
        Self {
            name,
            levels,
            unseen_levels: UnseenLevels::default(),
        }
    }

    /// Says what becomes of a cell that holds none of the column's levels.
    pub fn with_unseen_levels(mut self, unseen_levels: UnseenLevels) -> Self {
        self.unseen_levels = unseen_levels;
        self
    }
}
