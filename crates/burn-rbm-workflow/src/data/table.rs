//! The settings that say how files are laid out.

use burn_rbm::IndexBase;
use burn_rbm_data::{Encoding, Header};
use serde::{Deserialize, Serialize};

use super::scaling::Pixels;
use super::{ImageShape, index_base};
#[cfg(feature = "clap")]
use crate::declaration::flags::word;
use crate::declaration::{forms, settings};

/// Whether the first row of a table holds the columns' names.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HasHeader {
    /// It does.
    Yes,
    /// It is data.
    No,
}

settings! {
    /// How tables and arrays are laid out.
    #[command(next_help_heading = "Files")]
    pub struct TableSettings {
        /// The column that holds the labels: a name, a position from 1, or `last`
        #[arg(long, value_name = "NAME")]
        #[serde(deserialize_with = "forms::column")]
        label_column: Option<String>,
        /// The columns that hold several quantities to predict, in the data or in its file of labels
        #[arg(long, value_name = "NAME,...", value_delimiter = ',', conflicts_with = "label_column")]
        #[serde(deserialize_with = "forms::columns")]
        targets: Option<Vec<String>>,
        /// The label that stands for none, such as -1; an empty cell, NA and NaN always do
        #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
        #[serde(deserialize_with = "forms::label")]
        unlabelled: Option<String>,
        /// The column that says how much each row counts; a weight of 2 is the row twice
        #[arg(long, value_name = "NAME")]
        #[serde(deserialize_with = "forms::column")]
        weight_column: Option<String>,
        /// The column that names the rows; it is carried through to CSV and Parquet output
        #[arg(long, value_name = "NAME")]
        #[serde(deserialize_with = "forms::column")]
        id_column: Option<String>,
        /// Leave these columns out: names, or positions from 1
        #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
        #[serde(deserialize_with = "forms::columns")]
        ignore_columns: Option<Vec<String>>,
        /// A number or word that stands for a missing value, such as 0 or -999 [default: the model's]
        #[arg(long, value_name = "X", allow_hyphen_values = true)]
        #[serde(deserialize_with = "forms::label")]
        gap_value: Option<String>,
        /// Whether the first row holds the columns' names [default: detected]
        #[arg(long, value_parser = word::<HasHeader>())]
        header: Option<HasHeader>,
        /// The encoding of text files without a byte-order mark, such as windows-1252 [default: utf-8]
        #[arg(long, value_name = "NAME")]
        encoding: Option<Encoding> => Encoding::default(),
        /// The index of the first column in svmlight files [default: the model's, or 0 for a new one]
        #[arg(long, value_name = "INDEX", value_parser = index_base::parser())]
        #[serde(with = "index_base")]
        index_base: Option<IndexBase>,
        /// The data holds an example a column, and flags that name a column then name a row
        #[arg(long, num_args = 0, default_missing_value = "true")]
        transpose: Option<bool> => false,
        /// The picture that a row is, such as 28x28, 32x32x3 or 3x32x32; the pictures of a folder are scaled to it
        #[arg(long, value_name = "SHAPE")]
        image_shape: Option<ImageShape>,
        /// What a file of only zeros and ones holds, for a model of image bytes
        #[arg(long)]
        pixels: Option<Pixels>,
    }
}

impl TableSettings {
    pub(super) fn header(&self) -> Header {
        match self.header {
            Some(HasHeader::Yes) => Header::Present,
            Some(HasHeader::No) => Header::Absent,
            None => Header::Detect,
        }
    }
}
