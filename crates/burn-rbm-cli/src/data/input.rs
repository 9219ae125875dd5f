//! A data set that is preprocessed a batch at a time, so that it stays compact in memory.

use std::iter::repeat;

use anyhow::{Context, Result, anyhow, bail};
use burn_rbm::burn::Tensor;
use burn_rbm::burn::tensor::{Device, TensorData};
use burn_rbm::{Error, Examples, Generator, ModelFile, Preprocessing, Units, VisibleLayer};
use burn_rbm_data::{Dataset, Matrix, Summary};

use super::gaps::Filling;
use super::{Typing, columns, scaling};
use crate::console::Console;

#[derive(Clone)]
pub(crate) struct Input {
    name: String,
    dataset: Dataset,
    /// The units that the columns become.
    layer: VisibleLayer,
    /// The kind of each column.
    kinds: Vec<Units>,
    /// What is done to the columns of binary units.
    steps: Vec<Preprocessing>,
    /// Where its rows start in the file, for messages.
    first_row: usize,
    pub(super) filling: Filling,
}

impl Input {
    pub(super) fn new(name: String, dataset: Dataset, first_row: usize) -> Self {
        Self {
            name,
            layer: VisibleLayer::default(),
            kinds: Vec::new(),
            dataset,
            steps: Vec::new(),
            first_row,
            filling: Filling::StandIns,
        }
        .of_kinds(repeat(Units::Bernoulli))
    }

    /// Gives the columns the units of a new model.
    pub(crate) fn typed(self, typing: &Typing<'_>) -> Result<Self> {
        self.require_values()?;
        let kinds = typing.kinds(&self.dataset)?;
        Ok(self.of_kinds(kinds))
    }

    fn of_kinds(self, kinds: impl IntoIterator<Item = Units>) -> Self {
        let layer = columns::layer_of(&self.dataset, kinds);
        Self {
            kinds: layer.variables().map(|(units, _)| units).collect(),
            layer,
            ..self
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn dataset(&self) -> &Dataset {
        &self.dataset
    }

    pub(crate) fn layer(&self) -> &VisibleLayer {
        &self.layer
    }

    /// The name in quotes, or else the position from 1.
    pub(crate) fn column_name(&self, column: usize) -> String {
        match self.dataset.column_names() {
            Some(names) => format!("{:?}", names[column]),
            None => (column + 1).to_string(),
        }
    }

    pub(crate) fn steps(&self) -> &[Preprocessing] {
        &self.steps
    }

    /// Treats the data as the model's training data was treated, and checks that it then fits.
    /// Its gaps stay open.
    pub(crate) fn prepare(self, model: &ModelFile, console: Console) -> Result<Self> {
        Ok(Self {
            filling: Filling::Open,
            ..self.checked(model, console)?
        })
    }

    fn checked(mut self, model: &ModelFile, console: Console) -> Result<Self> {
        if let (Some(names), Some(_)) = (model.column_names(), self.dataset.column_names()) {
            self.dataset = (self.dataset.with_columns(names))
                .context("the columns are not the model's (name any others with --label-column or --id-column)")?;
        }
        let (visible, columns) = (
            model.model().input_layer().variables().count(),
            self.columns(),
        );
        if columns != visible {
            let hint = if columns == visible + 1 {
                "; if one holds labels, name it with --label-column"
            } else if self.dims()[0] == visible {
                "; if it has an example a column, pass --transpose"
            } else {
                ""
            };
            bail!(
                "{} has {columns} columns, but the model takes {visible}{hint}",
                self.name
            );
        }

        let wanted = model.model().input_layer();
        self = self.of_kinds(wanted.variables().map(|(units, _)| units));
        let summary = self.summary()?;
        self.steps = scaling::steps_for(model.preprocessing(), &summary, columns);
        if let Some(misfit) = scaling::misfit(&self.steps, &summary) {
            console.warn(format_args!("check the scale of {}: {misfit}", self.name));
        }
        let scales = |steps: &[Preprocessing]| steps.contains(&Preprocessing::ImageBytes);
        match (scales(model.preprocessing()), scales(&self.steps)) {
            (false, true) => console.note(format_args!(
                "{} holds image bytes (0 to 255); dividing them by 255",
                self.name
            )),
            (true, false) => console.note(format_args!(
                "{} is not divided by 255, unlike the model's training data",
                self.name
            )),
            _ => {}
        }
        let ends = scaling::ends(&self.steps, &summary);
        let is_plain = self.is_all(Units::Bernoulli) && *wanted == self.layer;
        if is_plain && self.dims()[0] > 0 && ends.iter().all(|end| (0.0..=1.0).contains(end)) {
            return Ok(self);
        }
        match model.model().check(&self) {
            Ok(()) => Ok(self),
            Err(Error::OutOfRange {
                row, column, value, ..
            }) => Err(self.out_of_range(row, column, value)),
            Err(error) => Err(anyhow!(error).context(self.name)),
        }
    }

    /// Splits off a random share of the rows, at least one.
    pub(crate) fn hold_out(&self, share: f64, seed: u64) -> Result<[Self; 2]> {
        let [rows, _] = self.dims();
        let count = ((rows as f64 * share).round() as usize).max(1);
        if count >= rows {
            bail!(
                "{} has too few rows ({rows}) to hold some out for validation",
                self.name
            );
        }
        let order = Generator::new(seed).permutation(rows);
        Ok([&order[count..], &order[..count]].map(|rows| self.select(rows)))
    }

    pub(super) fn select(&self, rows: &[usize]) -> Self {
        Self {
            steps: self.steps.clone(),
            filling: self.filling.select(rows),
            ..Self::new(self.name.clone(), self.dataset.select(rows), 0)
                .of_kinds(self.kinds.clone())
        }
    }

    /// Whether every binary unit is 0 or 1 once it is preprocessed.
    pub(crate) fn is_binary(&self) -> bool {
        self.first_grey().is_none()
    }

    /// Refuses values between 0 and 1, with `advice` on what to do.
    pub(crate) fn require_binary(&self, advice: &str) -> Result<()> {
        match self.first_grey() {
            Some((row, column, value)) => bail!(
                "{}, but a likelihood is of zeros and ones; {advice}",
                self.describe(row, column, value)
            ),
            None => Ok(()),
        }
    }

    fn columns(&self) -> usize {
        self.dataset.matrix().columns()
    }

    fn is_all(&self, units: Units) -> bool {
        self.kinds.iter().all(|&kind| kind == units)
    }

    fn is_bernoulli(&self, column: usize) -> bool {
        self.kinds[column] == Units::Bernoulli
    }

    /// The summary of the binary units' columns.
    fn summary(&self) -> Result<Summary> {
        let matrix = self.dataset.matrix();
        if self.is_all(Units::Bernoulli) {
            return Ok(matrix.summary());
        }
        let mut values = vec![0.0];
        for row in 0..matrix.rows() {
            matrix.for_each_nonzero(row, |column, value| {
                values.extend(self.is_bernoulli(column).then_some(value));
            });
        }
        Ok(Matrix::from_values(values, 1)?.summary())
    }

    fn first_grey(&self) -> Option<(usize, usize, f32)> {
        // Preprocessing turns a zero into 0 or 1, so only the other values can be grey.
        (0..self.dims()[0]).find_map(|row| {
            let mut first = None;
            self.dataset
                .matrix()
                .for_each_nonzero(row, |column, value| {
                    let mut values = [value];
                    self.steps.iter().for_each(|step| step.apply(&mut values));
                    if ![0.0, 1.0].contains(&values[0]) && self.is_bernoulli(column) {
                        first.get_or_insert((row, column, values[0]));
                    }
                });
            first
        })
    }

    /// Says where a cell is and what it holds. `value` is what preprocessing made of it.
    fn describe(&self, row: usize, column: usize, value: f32) -> String {
        let mut raw = vec![0.0; self.columns()];
        self.dataset.matrix().copy_row(row, &mut raw);
        let name = (self.dataset.column_names()).map(|names| format!(" ({:?})", names[column]));
        let scaled = (raw[column] != value).then(|| format!(" ({value} after scaling)"));
        format!(
            "{}: row {}, column {}{} is {}{}",
            self.name,
            self.first_row + row + 1,
            column + 1,
            name.unwrap_or_default(),
            raw[column],
            scaled.unwrap_or_default(),
        )
    }

    fn out_of_range(&self, row: usize, unit: usize, value: f32) -> anyhow::Error {
        let column = self
            .layer
            .variables()
            .take_while(|(_, units)| units.end <= unit)
            .count();
        let fix = if value < 0.0 {
            "correct it, or train with --gaussian COLUMN, --visible gaussian or --binarize threshold --threshold 0".to_owned()
        } else {
            let largest = self.summary().map_or(value, |summary| summary.max());
            format!(
                "name a column of labels with --label-column, or train with --divide-by {largest}, --binarize threshold, --gaussian COLUMN, --visible gaussian or --categorical"
            )
        };
        anyhow!(
            "{}, but binary units take values from 0 to 1; {fix}",
            self.describe(row, column, value)
        )
    }
}

impl Examples for Input {
    fn dims(&self) -> [usize; 2] {
        [self.dataset.matrix().rows(), self.layer.width()]
    }

    fn batch(&self, rows: &[usize], device: &Device) -> burn_rbm::Result<Tensor<2>> {
        let (matrix, width) = (self.dataset.matrix(), self.layer.width());
        let preprocess = |values: &mut [f32]| self.steps.iter().for_each(|step| step.apply(values));
        let mut values = vec![0.0; rows.len() * width];
        let is_whole = !self.layer.has(Units::Categorical)
            && (self.steps.is_empty() || !self.layer.has(Units::Gaussian));
        let mut coded = (!is_whole).then(|| vec![0.0; self.columns()]);
        for (&row, out) in rows.iter().zip(values.chunks_exact_mut(width)) {
            let Some(variables) = &mut coded else {
                matrix.copy_row(row, out);
                preprocess(out);
                continue;
            };
            matrix.copy_row(row, variables);
            for column in (0..variables.len()).filter(|&column| self.is_bernoulli(column)) {
                preprocess(&mut variables[column..=column]);
            }
            self.layer.encode(variables, out)?;
        }
        self.fill_batch(rows, &mut values);
        Ok(Tensor::from_data(
            TensorData::new(values, [rows.len(), width]),
            device,
        ))
    }

    fn is_fixed(&self) -> bool {
        true
    }

    fn has_gaps(&self) -> bool {
        self.dataset.gaps().is_some() && matches!(self.filling, Filling::Open)
    }
}
