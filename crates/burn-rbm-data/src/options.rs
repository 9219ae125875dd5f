//! What a caller can tell the readers.

use std::sync::Arc;

use crate::gaps::GapValue;
use crate::sequences::Alphabet;
use crate::{Categorical, Encoding, Header, IndexBase, KnownColumn, Orientation, Readers, Store};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Indexing {
    From(IndexBase),
    Unknown,
}

impl Default for Indexing {
    fn default() -> Self {
        Self::From(IndexBase::default())
    }
}

/// What separates the cells of a table.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Delimiting {
    #[default]
    Unknown,
    /// In text that was made from a workbook.
    Commas,
}

/// What a file of one column lists.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Listing {
    #[default]
    Labels,
    Weights,
}

impl Listing {
    /// What messages call an item.
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Labels => "label",
            Self::Weights => "weight",
        }
    }
}

/// How to read a file. A column is given by its name, its position from 1, or `last`.
#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    pub(crate) label_column: Option<String>,
    pub(crate) optional_label_column: Option<String>,
    pub(crate) weight_column: Option<String>,
    pub(crate) optional_weight_column: Option<String>,
    pub(crate) drops_faulty_weights: bool,
    pub(crate) listing: Listing,
    pub(crate) unlabelled_rows: bool,
    pub(crate) unlabelled: Option<String>,
    pub(crate) gaps: bool,
    pub(crate) gap_value: Option<GapValue>,
    pub(crate) keeps_text: bool,
    pub(crate) id_column: Option<String>,
    pub(crate) ignored_columns: Vec<String>,
    pub(crate) optional_ignored_columns: Vec<String>,
    pub(crate) picture_shape: Option<Vec<usize>>,
    pub(crate) encoding: Encoding,
    pub(crate) header: Header,
    pub(crate) delimiting: Delimiting,
    pub(crate) expected_rows: Option<usize>,
    pub(crate) expected_columns: Option<usize>,
    pub(crate) indexing: Indexing,
    pub(crate) orientation: Orientation,
    pub(crate) categorical: Categorical,
    pub(crate) known_columns: Vec<KnownColumn>,
    pub(crate) alphabet: Option<Alphabet>,
    pub(crate) lists_variants: bool,
    pub(crate) store: Store,
    pub(crate) memory_limit: Option<u64>,
    pub(crate) readers: Option<Arc<dyn Readers>>,
}

impl ReadOptions {
    /// Takes this column out of the matrix, as the labels.
    pub fn with_label_column(mut self, name: impl Into<String>) -> Self {
        self.label_column = Some(name.into());
        self
    }

    /// Takes this column out as the labels if a table's header has this name, and does
    /// nothing otherwise. If labels are missing from it, it is dropped with a notice.
    /// [`with_label_column`](Self::with_label_column) overrides it.
    pub fn with_optional_label_column(mut self, name: impl Into<String>) -> Self {
        self.optional_label_column = Some(name.into());
        self
    }

    /// Leaves out those of these columns that a table's header has.
    pub fn with_optional_ignored_columns(mut self, names: Vec<String>) -> Self {
        self.optional_ignored_columns = names;
        self
    }

    /// Brings the pictures of a folder to `[height, width]` in grey, or to `[height, width, 3]` in colour.
    /// Without it they get their median size, shrunk to 64 pixels a side, and are in colour if any has some.
    pub fn with_picture_shape(mut self, axes: &[usize]) -> Self {
        self.picture_shape = Some(axes.to_vec());
        self
    }

    /// Takes this column out of the matrix, as the rows' [weights](crate::Dataset::weights).
    pub fn with_weight_column(mut self, name: impl Into<String>) -> Self {
        self.weight_column = Some(name.into());
        self
    }

    /// Takes this column out as the weights if a table's header has this name, and does nothing
    /// otherwise. [`with_weight_column`](Self::with_weight_column) overrides it.
    pub fn with_optional_weight_column(mut self, name: impl Into<String>) -> Self {
        self.optional_weight_column = Some(name.into());
        self
    }

    /// Gives no weights, in place of an error, if their column has a fault. This suits work that
    /// treats each row by itself.
    pub fn with_faulty_weights_dropped(mut self) -> Self {
        self.drops_faulty_weights = true;
        self
    }

    /// Lets a label be missing: an empty cell or line, `NA`, NaN and the like.
    pub fn with_unlabelled_rows(mut self) -> Self {
        self.unlabelled_rows = true;
        self
    }

    /// Lets a value be missing: an empty cell, `NA`, NaN and the like. See
    /// [`Dataset::gaps`](crate::Dataset::gaps).
    pub fn with_gaps(mut self) -> Self {
        self.gaps = true;
        self
    }

    /// Takes this number or word, such as 0, -999 or `missing`, as a [gap](Self::with_gaps) too.
    /// Labels, IDs and weights keep it. If it is 0, so are the cells that a sparse file leaves out.
    pub fn with_gap_value(mut self, value: &str) -> Self {
        self.gap_value = Some(GapValue::new(value));
        self.with_gaps()
    }

    /// Keeps a table or an alignment as its file has it, so that [`write_filled`](crate::write_filled) can
    /// change nothing but its gaps.
    pub fn with_text_kept(mut self) -> Self {
        self.keeps_text = true;
        self
    }

    /// Takes this label, such as -1, to mean that a row has none.
    pub fn with_missing_label(mut self, label: &str) -> Self {
        self.unlabelled_rows |= crate::spelling::is_missing(label.trim());
        self.unlabelled = crate::spelling::canonical(label).ok();
        self
    }

    /// Takes this column out of the matrix, as the rows' identifiers.
    pub fn with_id_column(mut self, name: impl Into<String>) -> Self {
        self.id_column = Some(name.into());
        self
    }

    /// Leaves these columns out, whatever they hold.
    pub fn with_ignored_columns(mut self, names: Vec<String>) -> Self {
        self.ignored_columns = names;
        self
    }

    /// Says how a text file is encoded, if no byte-order mark does. The default is UTF-8.
    pub fn with_encoding(mut self, encoding: Encoding) -> Self {
        self.encoding = encoding;
        self
    }

    /// Says whether a table has a header.
    pub fn with_header(mut self, header: Header) -> Self {
        self.header = header;
        self
    }

    /// Says how many labels or weights a file must hold, which settles whether its first line is a header.
    /// It has no effect on reading data.
    pub fn with_expected_rows(mut self, rows: usize) -> Self {
        self.expected_rows = Some(rows);
        self
    }

    /// Says how wide the matrix should be, which settles how a MATLAB array with three or more
    /// axes is read, the width of an svmlight file, and the sites of an alignment. It has no effect on
    /// other data.
    pub fn with_expected_columns(mut self, columns: usize) -> Self {
        self.expected_columns = Some(columns);
        self
    }

    /// Says how the examples lie. If they are a table's columns, its first row may hold their IDs
    /// and its first column the names, and the options that name a column then name a row of the file.
    pub fn with_orientation(mut self, orientation: Orientation) -> Self {
        self.orientation = orientation;
        self
    }

    /// Says where the indices of an svmlight file start. The default is 0.
    pub fn with_index_base(mut self, base: IndexBase) -> Self {
        self.indexing = Indexing::From(base);
        self
    }

    /// Leaves it to an svmlight file to show where its indices start, as for a model from elsewhere.
    /// Index 0 shows it, and so does one that equals the [width](Self::with_expected_columns). A
    /// file with neither is an error.
    pub fn with_unknown_index_base(mut self) -> Self {
        self.indexing = Indexing::Unknown;
        self
    }

    /// Says which columns hold [levels](crate::Dataset::levels).
    pub fn with_categorical(mut self, categorical: Categorical) -> Self {
        self.categorical = categorical;
        self
    }

    /// Describes the input columns of a trained model, which the data must have, and overrides
    /// [`with_categorical`](Self::with_categorical). Columns are matched by name if both sides
    /// have names, else by position, and come out in the model's order. Others that have names
    /// are left out with a notice. An unknown level is treated as its column
    /// [says](KnownColumn::with_unseen_levels).
    pub fn with_known_columns(mut self, columns: Vec<KnownColumn>) -> Self {
        self.known_columns = columns;
        self
    }

    /// Says what the sequences of a FASTA file are made of. Otherwise their letters tell.
    pub fn with_alphabet(mut self, alphabet: Alphabet) -> Self {
        self.alphabet = Some(alphabet);
        self
    }

    /// Says that a file of labels holds the names of [variants](crate::sequences::substitutions). In a
    /// table, their column is found by its cells.
    pub fn with_variants(mut self) -> Self {
        self.lists_variants = true;
        self
    }

    /// Says where named sets are kept, in place of [`Store::from_env`].
    pub fn with_store(mut self, store: Store) -> Self {
        self.store = store;
        self
    }

    /// Leaves an array in its file if holding it would take more than so many bytes. One of over
    /// 8 GiB is always left there. See [`Matrix::block_rows`](crate::Matrix::block_rows).
    ///
    /// This applies to an uncompressed NPY file in C order, or an IDX file, whose rows are taken
    /// whole: not transposed, and with no column named or categorical. Any other is read into memory.
    pub fn with_memory_limit(mut self, bytes: u64) -> Self {
        self.memory_limit = Some(bytes);
        self
    }

    /// Leaves such an array in its file if that has over 16 MiB, and reads only this process's share
    /// of it in each [pass](crate::Matrix::by_shares). All the `readers` must make the same passes.
    pub fn with_readers(mut self, readers: Arc<dyn Readers>) -> Self {
        self.readers = Some(readers);
        self
    }

    /// The options for a file of weights, which is read as one of labels is.
    pub(crate) fn for_weights(&self) -> Self {
        Self {
            listing: Listing::Weights,
            label_column: self.weight_column.clone(),
            weight_column: None,
            // A gap is refused afterwards, with its row.
            unlabelled_rows: true,
            unlabelled: None,
            ..self.clone()
        }
    }

    /// Whether a table's columns of words are categorical without being named.
    pub(crate) fn infers_categories(&self) -> bool {
        self.known_columns.is_empty() && matches!(self.categorical, Categorical::Inferred(_))
    }

    /// Whether any column is categorical, whatever the file holds.
    pub(crate) fn has_categories(&self) -> bool {
        match (&self.known_columns[..], &self.categorical) {
            ([], Categorical::None) => false,
            ([], Categorical::All) => true,
            ([], Categorical::Columns(columns) | Categorical::Inferred(columns)) => {
                !columns.is_empty()
            }
            (known, _) => known.iter().any(|column| column.levels.is_some()),
        }
    }

    /// How wide the matrix should be, if anything says.
    pub(crate) fn width(&self) -> Option<usize> {
        let known = Some(self.known_columns.len()).filter(|&count| count > 0);
        self.expected_columns.or(known)
    }

    /// The names of the model's columns, if each has one.
    pub(crate) fn known_names(&self) -> Option<Vec<String>> {
        let names = self.known_columns.iter().map(|column| column.name.clone());
        names
            .collect::<Option<Vec<_>>>()
            .filter(|names| !names.is_empty())
    }

    /// Whether the column of this name is a model's input, or was named as categorical.
    pub(crate) fn takes(&self, name: &str) -> bool {
        let mut known = self.known_columns.iter();
        let mut named = self.categorical_columns().iter();
        known.any(|column| column.name.as_deref() == Some(name)) || named.any(|own| own == name)
    }

    /// The columns that were asked for by name or position, and so must exist.
    pub(crate) fn requested_columns(&self) -> impl Iterator<Item = &String> {
        self.label_column
            .iter()
            .chain(&self.weight_column)
            .chain(&self.id_column)
            .chain(&self.ignored_columns)
            .chain(self.categorical_columns())
    }

    fn categorical_columns(&self) -> &[String] {
        match &self.categorical {
            Categorical::Columns(columns) | Categorical::Inferred(columns)
                if self.known_columns.is_empty() =>
            {
                columns
            }
            _ => &[],
        }
    }
}
