//! Reading data as the settings say.

use std::sync::Arc;

use burn_rbm::{IndexBase, ModelFile};
use burn_rbm_data::sequences::Alphabet;
use burn_rbm_data::{Categorical, Dataset, Hint, Labels, Orientation, ReadOptions, Store};

use super::scaling::Pixels;
use super::selection::Purpose;
use super::{
    Data, ImageShape, Input, Selection, TableSettings, alphabet_of, columns, index_base, sample,
};
use crate::error::{DataError, FamilyError, Place, Result, Within};
use crate::memory::room_for_data;
use crate::observer::{Note, Observer};
use crate::ranks::Sharing;

pub(crate) struct Reader {
    options: ReadOptions,
    /// The other settings describe the data, and not a file of labels or weights.
    label_options: ReadOptions,
    /// The one that was asked for. Whether the data must have it depends on its [`Purpose`].
    weight_column: Option<String>,
    gap_value: Option<String>,
    index_base: Option<IndexBase>,
    observer: Arc<dyn Observer>,
    /// Whether the levels are a model's, and so must stay whatever rows are selected.
    for_model: bool,
    /// Whether each row of the file gets a row of output, even one without a filled cell.
    keeps_empty_rows: bool,
    pixels: Option<Pixels>,
    image_shape: Option<ImageShape>,
    /// The columns that were asked for as targets.
    targets: Vec<String>,
    /// Those of a model that has several.
    known_targets: Vec<String>,
    ignored_columns: Vec<String>,
    sharing: Sharing,
}

impl Reader {
    pub(crate) fn new(table: &TableSettings, observer: &Arc<dyn Observer>) -> Self {
        let listener = Arc::clone(observer);
        let store = Store::from_env().on_download(move |url| {
            listener.note(Note::Downloading {
                url: url.to_owned(),
            })
        });
        let label_options = ReadOptions::default()
            .with_store(store)
            .with_encoding(table.encoding())
            .with_unlabelled_rows()
            .with_missing_label(table.unlabelled.as_deref().unwrap_or_default());
        let mut options = label_options
            .clone()
            .with_gaps()
            .with_ignored_columns(table.ignore_columns.clone().unwrap_or_default())
            .with_header(table.header());
        if let Some(name) = &table.label_column {
            options = options.with_label_column(name);
        }
        if let Some(name) = &table.id_column {
            options = options.with_id_column(name);
        }
        if let Some(value) = &table.gap_value {
            options = options.with_gap_value(value);
        }
        if let Some(first) = table.index_base {
            options = index_base::counting_from(options, first);
        }
        if let Some(ImageShape(axes)) = &table.image_shape {
            options = options.with_picture_shape(axes);
        }
        if table.transpose() {
            options = options.with_orientation(Orientation::ColumnPerExample);
        }
        Self {
            options,
            label_options,
            weight_column: table.weight_column.clone(),
            gap_value: table.gap_value.clone(),
            index_base: table.index_base,
            observer: Arc::clone(observer),
            for_model: false,
            keeps_empty_rows: false,
            pixels: table.pixels,
            image_shape: table.image_shape.clone(),
            targets: table.targets.clone().unwrap_or_default(),
            known_targets: Vec::new(),
            ignored_columns: table.ignore_columns.clone().unwrap_or_default(),
            sharing: Sharing::default(),
        }
    }

    /// Reads data for the ranks of a run.
    pub(crate) fn with_sharing(self, sharing: &Sharing) -> Self {
        Self {
            options: sharing.apply(self.options),
            sharing: sharing.clone(),
            ..self
        }
    }

    /// Reads the columns of a new model, and finds their levels.
    pub(crate) fn with_categorical(self, categorical: Categorical) -> Self {
        Self {
            options: self.options.with_categorical(categorical),
            ..self
        }
    }

    /// Says what a new model's sequences are made of, unless their letters are to tell.
    pub(crate) fn with_alphabet(mut self, alphabet: Option<Alphabet>) -> Self {
        if let Some(alphabet) = alphabet {
            self.options = self.options.with_alphabet(alphabet);
        }
        self
    }

    pub(crate) fn with_text_kept(self) -> Self {
        Self {
            options: self.options.with_text_kept(),
            ..self
        }
        .with_empty_rows()
    }

    /// For a row of output for each row, which no weight changes.
    pub(crate) fn with_empty_rows(self) -> Self {
        Self {
            options: self.options.with_faulty_weights_dropped(),
            keeps_empty_rows: true,
            ..self
        }
    }

    /// Reads data as the model's training data was read.
    pub(crate) fn for_model(self, file: &ModelFile) -> Self {
        let mut options = self
            .options
            .with_expected_columns(file.model().input_layer().variables().count())
            .with_known_columns(columns::known_columns(file));
        options = match self.index_base.or_else(|| index_base::of_model(file)) {
            Some(first) => index_base::counting_from(options, first),
            None => options.with_unknown_index_base(),
        };
        if let Some(name) = file.label_column() {
            options = options.with_optional_label_column(name);
        }
        if let Some(value) = self.gap_value.as_deref().or(file.gap_value()) {
            options = options.with_gap_value(value);
        }
        if let Some(name) = file.weight_column() {
            options = options.with_optional_weight_column(name);
        }
        if let (Some(ImageShape(axes)), None) = (ImageShape::of_model(file), &self.image_shape) {
            options = options.with_picture_shape(&axes);
        }
        let has_several = file.model().targets() > Some(1);
        let known_targets = file
            .label_names()
            .filter(|_| has_several)
            .unwrap_or_default()
            .to_vec();
        Self {
            options: options.with_optional_ignored_columns(known_targets.clone()),
            known_targets,
            for_model: true,
            ..self
        }
        .with_alphabet(alphabet_of(file))
    }

    /// The chosen rows with their labels and weights, not yet preprocessed.
    pub(crate) fn input(&self, selection: &Selection) -> Result<Input> {
        let data = &selection.data;
        let mut dataset = match selection.labels {
            Some(_) => self.dataset_for(data, selection.purpose)?,
            None => self.with_targets(data, selection.purpose)?,
        };
        if let Some(ImageShape(axes)) = &self.image_shape {
            dataset = dataset.with_example_shape(axes)?;
        }
        if let Some(weights) = &selection.weights {
            dataset = self.weighted(dataset, data, weights)?;
        }
        if let Some(labels) = &selection.labels {
            dataset = self.labelled(dataset, data, labels)?;
        }
        let mut first_row = 0;
        if let Some(rows) = selection.rows {
            let rows = rows.within(data, dataset.matrix().rows())?;
            first_row = rows.start;
            dataset = dataset.select_ranges(&[rows]);
            if !self.for_model {
                dataset = dataset.without_unused_levels();
            }
        }
        if !self.keeps_empty_rows {
            if dataset.empty_rows().len() >= dataset.matrix().rows() {
                let data = data.to_string();
                return Err(DataError::EmptyRows { data }.into());
            }
            dataset = dataset.without_empty_rows();
        }
        // The rows that are left may all weigh nothing.
        if let Some(weights) = dataset.weights().filter(|_| !self.keeps_empty_rows) {
            let weights = weights.to_vec();
            dataset = dataset.with_weights(weights)?;
        }
        let mut input = Input::new(data.to_string(), dataset, first_row);
        input.pixels = self.pixels;
        input.sharing = self.sharing.clone();
        if input.weights.is_some() && !self.keeps_empty_rows {
            input = input.without_weightless_rows();
            if input.file_rows.is_some() && !self.for_model {
                input = input.without_unused_levels();
            }
            input.note_weights(&*self.observer);
        }
        Ok(input)
    }

    pub(crate) fn dataset(&self, data: &Data) -> Result<Dataset> {
        self.dataset_for(data, Purpose::Main)
    }

    /// The data is read once for each target, with that as its label column.
    fn with_targets(&self, data: &Data, purpose: Purpose) -> Result<Dataset> {
        let ignored = [self.ignored_columns.clone(), self.targets.clone()].concat();
        let options = self.options.clone().with_ignored_columns(ignored);
        let each: Vec<_> = match self.targets.is_empty() {
            true => (self.known_targets.iter())
                .map(|name| options.clone().with_optional_label_column(name))
                .collect(),
            false => (self.targets.iter())
                .map(|name| options.clone().with_label_column(name))
                .collect(),
        };
        let mut dataset = self.read(data, purpose, each.first().unwrap_or(&options).clone())?;
        self.announce(data, &dataset);
        for (place, options) in each.into_iter().enumerate().skip(1) {
            if dataset.labels().is_none() {
                break;
            }
            let other = self.read(data, purpose, options)?;
            if let Some(labels) = other.labels() {
                let name = other
                    .label_column()
                    .map_or_else(|| self.target_columns()[place].clone(), str::to_owned);
                dataset = dataset.with_further_labels(name, labels.clone())?;
            }
        }
        Ok(dataset)
    }

    fn target_columns(&self) -> &[String] {
        match self.targets.is_empty() {
            true => &self.known_targets,
            false => &self.targets,
        }
    }

    fn dataset_for(&self, data: &Data, purpose: Purpose) -> Result<Dataset> {
        let dataset = self.read(data, purpose, self.options.clone())?;
        self.announce(data, &dataset);
        Ok(dataset)
    }

    fn read(&self, data: &Data, purpose: Purpose, mut options: ReadOptions) -> Result<Dataset> {
        if let Some(name) = &self.weight_column {
            let is_position = name == "last" || name.parse::<usize>().is_ok();
            options = match purpose == Purpose::HeldOut && !is_position {
                true => options.with_optional_weight_column(name),
                false => options.with_weight_column(name),
            };
        }
        Ok(match data {
            Data::Sample(split) => sample::load(*split, &options)?,
            Data::Source(source) => {
                if let Some(bytes) = room_for_data()? {
                    options = options.with_memory_limit(bytes);
                }
                burn_rbm_data::read(source, &options)?
            }
            Data::Memory(memory) => memory.dataset(&options)?,
        })
    }

    fn announce(&self, data: &Data, dataset: &Dataset) {
        if dataset.matrix().block_rows().is_some() {
            let data = data.to_string();
            self.observer.note(match dataset.matrix().is_shared() {
                true => Note::ReadInShares { data },
                false => Note::ReadInBlocks { data },
            });
        }
        for notice in dataset.notices() {
            self.observer.note(Note::Reading(notice.clone()));
        }
    }

    /// The `dataset` that was read from `data`, with the labels in `labels`.
    fn labelled(&self, dataset: Dataset, data: &Data, labels: &Data) -> Result<Dataset> {
        if let Some(column) = dataset.label_column() {
            self.observer.note(Note::LabelsReplaced {
                data: data.to_string(),
                labels: labels.to_string(),
                column: column.to_owned(),
            });
        }
        let columns = self.target_columns();
        let (dataset, given) =
            one_a_row(dataset, |rows| self.labels(labels, rows, columns.first()))?;
        let mut dataset = dataset.with_labels(given).within(Place::Labels {
            labels: labels.to_string(),
            data: data.to_string(),
        })?;
        for column in columns.iter().skip(1) {
            let further = self.labels(labels, dataset.matrix().rows(), Some(column))?;
            dataset = dataset.with_further_labels(column.clone(), further)?;
        }
        Ok(dataset)
    }

    /// The `dataset` that was read from `data`, with the weights in `weights`.
    fn weighted(&self, dataset: Dataset, data: &Data, weights: &Data) -> Result<Dataset> {
        if let Some(column) = dataset.weight_column() {
            let notice = format!("{data}: the weights in {weights} replace its column {column:?}");
            self.observer.note(Note::Reading(notice.into()));
        }
        let (dataset, given) = one_a_row(dataset, |rows| self.weights(weights, rows))?;
        Ok(dataset.with_weights(given)?)
    }

    fn weights(&self, data: &Data, rows: usize) -> Result<Vec<f32>> {
        let options = self.label_options.clone().with_expected_rows(rows);
        let weights = match data {
            Data::Sample(_) => {
                let data = data.to_string();
                return Err(DataError::NoWeights { data }.into());
            }
            Data::Source(source) => burn_rbm_data::read_weights(source, &options),
            Data::Memory(memory) => memory.weights(&options),
        };
        Ok(weights.map_err(of_label_file)?)
    }

    /// The names of the mutants in a list or a table.
    pub(crate) fn variants(&self, data: &Data) -> Result<Vec<String>> {
        let options = self.label_options.clone().with_variants();
        let names = match data {
            Data::Source(source) if source.split().is_none() => {
                burn_rbm_data::read_labels(source, &options)
            }
            Data::Memory(memory) => memory.labels(&options),
            _ => {
                let data = data.to_string();
                return Err(FamilyError::NoVariants { data }.into());
            }
        };
        Ok(names?.iter().map(str::to_owned).collect())
    }

    fn labels(&self, data: &Data, rows: usize, column: Option<&String>) -> Result<Labels> {
        let options = self.label_options.clone().with_expected_rows(rows);
        let options = column
            .into_iter()
            .fold(options, ReadOptions::with_label_column);
        let labels = match data {
            Data::Sample(split) => sample::labels(*split),
            Data::Source(source) => burn_rbm_data::read_labels(source, &options),
            Data::Memory(memory) => memory.labels(&options),
        };
        let labels = labels.map_err(of_label_file)?;
        if let Some(merged) = labels.merged() {
            self.observer.note(Note::LabelsMerged {
                data: data.to_string(),
                labels: merged.clone(),
            });
        }
        if let Some(notice) = labels.case_notice() {
            self.observer.note(Note::LabelCases {
                data: data.to_string(),
                notice,
            });
        }
        Ok(labels)
    }
}

/// Records in the model how its training data was read, so that new data needs no settings.
pub(crate) fn with_reading(mut file: ModelFile, train: &Dataset) -> ModelFile {
    if let Some(name) = train.weight_column() {
        file = file.with_weight_column(name.to_owned());
    }
    if let Some(value) = train.gap_value() {
        file = file.with_gap_value(value.to_owned());
    }
    file
}

/// What `read` gives for the number of rows. Empty rows that it has nothing for are only spacing.
fn one_a_row<T>(dataset: Dataset, read: impl Fn(usize) -> Result<T>) -> Result<(Dataset, T)> {
    match read(dataset.matrix().rows()) {
        Err(fault) if !dataset.empty_rows().is_empty() => {
            let dataset = dataset.without_empty_rows();
            let given = read(dataset.matrix().rows()).or(Err(fault))?;
            Ok((dataset, given))
        }
        given => Ok((dataset, given?)),
    }
}

/// The other options describe the data, and do not reach a file of labels or weights.
fn of_label_file(mut error: burn_rbm_data::Error) -> burn_rbm_data::Error {
    error.retain_hints(&|hint| *hint == Hint::Encoding);
    error
}
