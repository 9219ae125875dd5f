//! Data that does not suit a model or the work.

use std::fmt;

use burn_rbm_data::Split;

/// The data is at fault. A field `data` is its name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant")]
pub enum DataError {
    // Rows and columns.
    #[error("an array of the shape {shape:?} cannot have {values} values")]
    ArrayShape { shape: Vec<usize>, values: usize },
    #[error("{data}: ‹rows = {range}› reaches past its {rows} rows")]
    RowsPastEnd {
        data: String,
        range: String,
        rows: usize,
    },
    #[error("the chosen rows of {data} are empty")]
    EmptyRows { data: String },
    #[error("{data} has too few rows ({rows}) to hold some out for validation")]
    TooFewRows { data: String, rows: usize },
    #[error("{data}: column {column} has no values; remove it")]
    EmptyColumn { data: String, column: String },
    #[error("{data} has {columns} columns, but the model takes {expected}{}", hint.map(|hint| format!("; {hint}")).unwrap_or_default())]
    Width {
        data: String,
        columns: usize,
        expected: usize,
        hint: Option<WidthHint>,
    },
    #[error(
        "{data} looks like a list of ratings, with one of {users} users, one of {items} items and a rating in each row; \
         pass ‹ratings› to train on it as such, \
         or else give the columns' types, as with ‹visible = gaussian› or ‹categorical›"
    )]
    Ratings {
        data: String,
        users: usize,
        items: usize,
    },

    // Values.
    #[error(
        "{cell}, but binary units take values from 0 to 1; \
         correct it, or train with ‹gaussian = COLUMN›, ‹visible = gaussian› or ‹binarize = threshold› ‹threshold = 0›"
    )]
    Negative { cell: Cell },
    #[error(
        "{cell}, but binary units take values from 0 to 1; name a column of labels with ‹label_column›, \
         or train with ‹divide_by = {largest}›, ‹binarize = threshold›, ‹gaussian = COLUMN›, ‹visible = gaussian› or ‹categorical›"
    )]
    AboveOne { cell: Cell, largest: f32 },
    #[error(
        "{cell}, and many more values are unlike those of the model's training data; scale the file as that was"
    )]
    OtherScale { cell: Cell },
    #[error(
        "column {column} cannot be ordinal: its values must be whole numbers or halves, at most {most} steps apart; name it in ‹gaussian›"
    )]
    NotGrades { column: String, most: u16 },
    #[error(
        "column {column} has a fraction or a negative value, and so holds no counts; name it in ‹gaussian›"
    )]
    NotCounts { column: String },
    #[error(
        "{cell}, but a count is a whole number from 0 to 16,777,216; ‹gaussian› suits other numbers"
    )]
    NotACount { cell: Cell },
    #[error("{cell}, which lies between the grades of its ordinal unit, and so has no likelihood")]
    NotAGrade { cell: Cell },
    #[error(
        "it holds only zeros and ones, and the model was trained on image bytes; \
         pass ‹pixels = fractions› if 1 is white, or ‹pixels = bytes› if 255 is"
    )]
    UnknownWhite,
    #[error("{cell}, but a likelihood is of zeros and ones; {}", purpose.for_grey())]
    NotBinary { cell: Cell, purpose: LikelihoodUse },

    // Labels.
    #[error(
        "{data} has no labels; give them with ‹label_column›, or with ‹labels›, ‹valid_labels› or ‹test_labels›"
    )]
    NoLabels { data: String },
    #[error("{data} has no weights; give ‹row_weights› a file of them")]
    NoWeights { data: String },
    #[error("{data} has no labels; give them with ‹{}› or ‹label_column›", labels_of(*split))]
    NoLabelsIn { data: String, split: Split },
    #[error("{data} has no labels for the probe; give ‹test_labels›, or ‹no_probe›")]
    NoLabelsToProbe { data: String },
    #[error(
        "{data} has the label {label:?}, which is not one of the classifier's {classes} classes"
    )]
    UnknownLabel {
        data: String,
        label: String,
        classes: usize,
    },
    #[error("{data} has the label {label:?}, and a regression needs numbers")]
    LabelNotNumber { data: String, label: String },
    #[error(
        "the labels of {data} are a quantity, since {reason}, and ‹classifier› does no regression; \
         ‹finetune()› fits one, and ‹task = classify› takes the labels as classes"
    )]
    Quantity { data: String, reason: &'static str },
    #[error(
        "convolutions need pictures, and the {columns} columns of {data} are no square; give their ‹image_shape›"
    )]
    NoPictures { data: String, columns: usize },
    #[error("the pictures of {data} are {found}, and the model takes {expected}")]
    OtherPictures {
        data: String,
        found: burn_rbm::PictureShape,
        expected: burn_rbm::PictureShape,
    },
    #[error(
        "convolutions need pixels that are all binary or all Gaussian, unlike the columns of {data}; try ‹visible = gaussian›"
    )]
    MixedPixels { data: String },
    #[error("every row of {data} has the label {label:?}, and a classifier needs two classes")]
    OneClass { data: String, label: String },
    #[error(
        "{data} has {classes} different labels, and a classifier takes at most {most}; are they measurements or IDs?"
    )]
    TooManyClasses {
        data: String,
        classes: usize,
        most: usize,
    },

    // Parameters to import.
    #[error("{data} has missing values, and a model needs every parameter")]
    MissingParameters { data: String },
    #[error("{data} has missing values; fill them in")]
    GapsInRawRows { data: String },
    #[error(
        "{data} is of a model with other units than binary ones, and only those can be imported; use its model file"
    )]
    OtherUnitsToImport { data: String },
    #[error("{data} is {} × {}, but a bias is one row or one column", dims[0], dims[1])]
    BiasShape { data: String, dims: [usize; 2] },
    #[error("{data} is {} × {}, which does not fit {visible} visible and {hidden} hidden biases", dims[0], dims[1])]
    WeightShape {
        data: String,
        dims: [usize; 2],
        visible: usize,
        hidden: usize,
    },
}

fn labels_of(split: Split) -> &'static str {
    match split {
        Split::Valid => "valid_labels",
        Split::Test => "test_labels",
        _ => "labels",
    }
}

/// Where a value is, and what it is. Its message counts from 1, and its fields from 0.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cell {
    /// The name of the data.
    pub data: String,
    /// Its row.
    pub row: usize,
    /// Its column among the inputs.
    pub column: usize,
    /// That column's name.
    pub name: Option<String>,
    /// As it is in the data.
    pub value: f32,
    /// What preprocessing made of it, if that differs.
    pub scaled: Option<f32>,
}

impl fmt::Display for Cell {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{}: row {}, column {}",
            self.data,
            self.row + 1,
            self.column + 1
        )?;
        if let Some(name) = &self.name {
            write!(out, " ({name:?})")?;
        }
        write!(out, " is {}", self.value)?;
        if let Some(scaled) = self.scaled {
            write!(out, " ({scaled} after scaling)")?;
        }
        Ok(())
    }
}

/// Why data may have another number of columns than a model.
#[derive(Clone, Copy, Debug, PartialEq, derive_more::Display)]
#[non_exhaustive]
pub enum WidthHint {
    /// It has one more.
    #[display("if one holds labels, name it with ‹label_column›")]
    LabelColumn,
    /// It has as many rows.
    #[display("if it has an example a column, pass ‹transpose›")]
    Transposed,
}

/// What is to learn the labels.
#[derive(Clone, Copy, Debug, PartialEq, derive_more::Display)]
#[non_exhaustive]
pub enum ClassifierKind {
    /// An RBM with label units.
    #[display("‹classifier›")]
    Rbm,
    /// A fine-tuned network.
    #[display("‹finetune()›")]
    Network,
}

/// What a likelihood is wanted for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LikelihoodUse {
    /// To stop training early.
    Stopping,
    /// To report it.
    Measuring,
}

impl LikelihoodUse {
    fn for_grey(self) -> &'static str {
        match self {
            Self::Stopping => {
                "to stop on it, choose ‹binarize = threshold› or ‹binarize = sample›; or keep the grey values with ‹stop_on = reconstruction›"
            }
            Self::Measuring => "choose ‹binarize = threshold› or ‹binarize = sample›",
        }
    }
}
