//! Reading a DATA argument as the flags say.

use anyhow::{Context, Result, anyhow, ensure};
use burn_rbm::ModelFile;
use burn_rbm_data::{
    Categorical, Dataset, Encoding, Header, Hint, Labels, Orientation, ReadOptions, Store,
};
use serde::{Deserialize, Deserializer, Serialize};

use super::index_base::FirstIndex;
use super::scaling::Pixels;
use super::{Input, Origin, RowRange, columns, sample};
use crate::console::Console;
use crate::hints::flag;

#[derive(Clone, Copy, Debug, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum HasHeader {
    Yes,
    No,
}

#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Files")]
pub(crate) struct TableFlags {
    /// The column that holds the labels: a name, a position from 1, or `last`
    #[arg(long, value_name = "NAME")]
    #[serde(default, deserialize_with = "name_or_position")]
    label_column: Option<String>,
    /// The label that stands for none, such as -1; an empty cell, NA and NaN always do
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    #[serde(default, deserialize_with = "text_or_number")]
    unlabelled: Option<String>,
    /// The column that names the rows; it is carried through to CSV output
    #[arg(long, value_name = "NAME")]
    #[serde(default, deserialize_with = "name_or_position")]
    id_column: Option<String>,
    /// Leave these columns out: names, or positions from 1
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    #[serde(default, deserialize_with = "crate::settings::column_list")]
    ignore_columns: Option<Vec<String>>,
    /// Whether the first row holds the columns' names [default: detected]
    #[arg(long)]
    header: Option<HasHeader>,
    /// The encoding of text files without a byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
    /// The index of the first column in svmlight files [default: the model's, or 0 for a new one]
    #[arg(long, value_name = "INDEX")]
    index_base: Option<FirstIndex>,
    /// The arrays hold an example a column
    #[arg(long, num_args = 0, default_missing_value = "true")]
    transpose: Option<bool>,
    /// What a file of only zeros and ones holds, for a model of image bytes
    #[arg(long)]
    pixels: Option<Pixels>,
}

fn name_or_position<'de, D: Deserializer<'de>>(source: D) -> Result<Option<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a column's name or position")]
    enum Column {
        Name(String),
        Position(usize),
    }
    Ok(Some(match Column::deserialize(source)? {
        Column::Name(name) => name,
        Column::Position(position) => position.to_string(),
    }))
}

fn text_or_number<'de, D: Deserializer<'de>>(source: D) -> Result<Option<String>, D::Error> {
    Ok(Some(match toml::Value::deserialize(source)? {
        toml::Value::String(text) => text,
        other => other.to_string(),
    }))
}

pub(crate) struct Reader {
    options: ReadOptions,
    /// The other table flags describe the data, and not a file of labels.
    label_options: ReadOptions,
    index_base: Option<FirstIndex>,
    console: Console,
    /// Whether the levels are a model's, and so must stay whatever rows are selected.
    for_model: bool,
    /// Whether each row of the file gets a row of output, even one without a filled cell.
    keeps_empty_rows: bool,
    pixels: Option<Pixels>,
}

impl Reader {
    pub(crate) fn new(flags: &TableFlags, console: Console) -> Self {
        let store = Store::from_env()
            .on_download(move |url| console.note(format_args!("downloading {url}")));
        let label_options = (ReadOptions::default()
            .with_store(store)
            .with_encoding(flags.encoding.unwrap_or_default())
            .with_unlabelled_rows())
        .with_missing_label(flags.unlabelled.as_deref().unwrap_or_default());
        let mut options = label_options
            .clone()
            .with_gaps()
            .with_ignored_columns(flags.ignore_columns.clone().unwrap_or_default())
            .with_header(match flags.header {
                Some(HasHeader::Yes) => Header::Present,
                Some(HasHeader::No) => Header::Absent,
                None => Header::Detect,
            });
        if let Some(name) = &flags.label_column {
            options = options.with_label_column(name);
        }
        if let Some(name) = &flags.id_column {
            options = options.with_id_column(name);
        }
        if let Some(first) = flags.index_base {
            options = first.apply(options);
        }
        if flags.transpose == Some(true) {
            options = options.with_orientation(Orientation::ColumnPerExample);
        }
        Self {
            options,
            label_options,
            index_base: flags.index_base,
            console,
            for_model: false,
            keeps_empty_rows: false,
            pixels: flags.pixels,
        }
    }

    /// Reads the columns of a new model, and finds their levels.
    pub(crate) fn with_categorical(self, categorical: Categorical) -> Self {
        Self {
            options: self.options.with_categorical(categorical),
            ..self
        }
    }

    pub(crate) fn with_text_kept(self) -> Self {
        Self {
            options: self.options.with_text_kept(),
            keeps_empty_rows: true,
            ..self
        }
    }

    pub(crate) fn with_empty_rows(self) -> Self {
        Self {
            keeps_empty_rows: true,
            ..self
        }
    }

    /// Reads data as the model's training data was read.
    pub(crate) fn for_model(self, file: &ModelFile) -> Self {
        let mut options = (self.options)
            .with_expected_columns(file.model().input_layer().variables().count())
            .with_known_columns(columns::known_columns(file));
        options = match self.index_base.or_else(|| FirstIndex::of(file)) {
            Some(first) => first.apply(options),
            None => options.with_unknown_index_base(),
        };
        if let Some(name) = file.label_column() {
            options = options.with_optional_label_column(name);
        }
        Self {
            options,
            for_model: true,
            ..self
        }
    }

    /// The data with its labels, cut to `rows`, and not yet preprocessed.
    pub(crate) fn input(
        &self,
        origin: &Origin,
        labels: Option<&Origin>,
        rows: Option<RowRange>,
    ) -> Result<Input> {
        let mut dataset = self.dataset(origin)?;
        if let Some(labels) = labels {
            if let Some(name) = dataset.label_column() {
                self.console.note(format_args!(
                    "the labels of {origin} are those in {labels}, and not its column {name:?}"
                ));
            }
            let rows = dataset.matrix().rows();
            let mut given = self.labels(labels, rows);
            // Empty rows that have no labels are only spacing.
            if given.is_err() && !dataset.empty_rows().is_empty() {
                dataset = dataset.without_empty_rows();
                given = self.labels(labels, dataset.matrix().rows()).or(given);
            }
            dataset = dataset
                .with_labels(given?)
                .with_context(|| format!("{labels} does not fit {origin}"))?;
        }
        let mut first_row = 0;
        if let Some(rows) = rows {
            let rows = rows
                .within(dataset.matrix().rows())
                .with_context(|| origin.to_string())?;
            first_row = rows.start;
            dataset = dataset.select(&rows.collect::<Vec<_>>());
            if !self.for_model {
                dataset = dataset.without_unused_levels();
            }
        }
        if !self.keeps_empty_rows {
            let rows = dataset.matrix().rows();
            ensure!(
                dataset.empty_rows().len() < rows,
                "the chosen rows of {origin} are empty"
            );
            dataset = dataset.without_empty_rows();
        }
        let mut input = Input::new(origin.to_string(), dataset, first_row);
        input.pixels = self.pixels;
        Ok(input)
    }

    pub(crate) fn dataset(&self, origin: &Origin) -> Result<Dataset> {
        let dataset = match origin {
            Origin::Sample(split) => sample::load(*split, &self.options)?,
            Origin::Source(source) => burn_rbm_data::read(source, &self.options)?,
        };
        dataset
            .notices()
            .iter()
            .for_each(|notice| self.console.note(notice.spelled(flag)));
        Ok(dataset)
    }

    fn labels(&self, origin: &Origin, rows: usize) -> Result<Labels> {
        match origin {
            Origin::Sample(split) => (sample::load(*split, &ReadOptions::default())?
                .labels()
                .cloned())
            .ok_or_else(|| anyhow!("{origin} has no labels")),
            Origin::Source(source) => {
                let options = self.label_options.clone().with_expected_rows(rows);
                let labels = burn_rbm_data::read_labels(source, &options).map_err(of_label_file)?;
                if let Some([first, other]) = labels.merged() {
                    self.console.note(format_args!("{origin}: {first:?} and {other:?} are the same number, and count as one; if they are different codes, put a letter before each"));
                }
                if let Some(notice) = labels.case_notice() {
                    self.console.note(format_args!("{origin}: {notice}"));
                }
                Ok(labels)
            }
        }
    }
}

/// The other options describe the data, and do not reach a file of labels.
fn of_label_file(mut error: burn_rbm_data::Error) -> burn_rbm_data::Error {
    error.retain_hints(&|hint| *hint == Hint::Encoding);
    error
}
