//! Ways of laying out a file, of which a caller may have to choose one.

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

/// How the examples lie in an array or a table.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Orientation {
    /// An example a row.
    #[default]
    RowPerExample,
    /// An example a column. With more than two axes, the last one counts the examples.
    ColumnPerExample,
}

/// Which index of an svmlight file is the first column.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum IndexBase {
    /// As scikit-learn writes them. A file that counts from 1 then has an empty first column.
    #[default]
    Zero,
    /// As LIBSVM writes them.
    One,
}

impl IndexBase {
    pub(crate) fn first(self) -> usize {
        match self {
            Self::Zero => 0,
            Self::One => 1,
        }
    }
}
