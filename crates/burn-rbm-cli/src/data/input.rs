//! A data set that is preprocessed a batch at a time, so that it stays compact in memory.

use anyhow::{Context, Result, anyhow, bail};
use burn_rbm::burn::Tensor;
use burn_rbm::burn::tensor::{Device, TensorData};
use burn_rbm::{Error, Examples, Generator, ModelFile, Preprocessing, Rbm};
use burn_rbm_data::Dataset;

use super::scaling;
use crate::console::Console;

pub(crate) struct Input {
    name: String,
    dataset: Dataset,
    steps: Vec<Preprocessing>,
    /// Where its rows start in the file, for messages.
    first_row: usize,
}

impl Input {
    pub(super) fn new(name: String, dataset: Dataset, first_row: usize) -> Self {
        Self {
            name,
            dataset,
            steps: Vec::new(),
            first_row,
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn dataset(&self) -> &Dataset {
        &self.dataset
    }

    pub(crate) fn steps(&self) -> &[Preprocessing] {
        &self.steps
    }

    /// Treats the data as the model's training data was treated, and checks that it then fits.
    pub(crate) fn prepare(mut self, model: &ModelFile, console: Console) -> Result<Self> {
        if let (Some(names), Some(_)) = (model.column_names(), self.dataset.column_names()) {
            self.dataset = (self.dataset.with_columns(names))
                .context("the columns are not the model's (name any others with --label-column or --id-column)")?;
        }
        let ([visible, _], [_, columns]) = (model.rbm().dims(), self.dims());
        if columns != visible {
            let hint = if columns == visible + 1 {
                "; if one holds labels, name it with --label-column"
            } else {
                ""
            };
            bail!(
                "{} has {columns} columns, but the model takes {visible}{hint}",
                self.name
            );
        }

        let summary = self.dataset.matrix().summary();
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
        self.check(model.rbm())?;
        Ok(self)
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
        Ok([&order[count..], &order[..count]].map(|rows| Self {
            steps: self.steps.clone(),
            ..Self::new(self.name.clone(), self.dataset.select(rows), 0)
        }))
    }

    fn check(&self, rbm: &Rbm) -> Result<()> {
        rbm.check(self).map_err(|error| match error {
            Error::OutOfRange {
                row, column, value, ..
            } => self.out_of_range(row, column, value),
            error => anyhow!(error).context(self.name.clone()),
        })
    }

    fn out_of_range(&self, row: usize, column: usize, value: f32) -> anyhow::Error {
        let mut raw = vec![0.0; self.dims()[1]];
        self.dataset.matrix().copy_row(row, &mut raw);
        let name = self
            .dataset
            .column_names()
            .map(|names| format!(" ({:?})", names[column]));
        let scaled = (raw[column] != value).then(|| format!(" ({value} after scaling)"));
        let fix = if value < 0.0 {
            "rescale the data, or train with --binarize threshold --threshold 0".to_owned()
        } else {
            let largest = self.dataset.matrix().summary().max();
            format!(
                "name a column of labels with --label-column, or train with --divide-by {largest} or --binarize threshold"
            )
        };
        anyhow!(
            "{}: row {}, column {}{} is {}{}, but binary units take values from 0 to 1; {fix}",
            self.name,
            self.first_row + row + 1,
            column + 1,
            name.unwrap_or_default(),
            raw[column],
            scaled.unwrap_or_default(),
        )
    }
}

impl Examples for Input {
    fn dims(&self) -> [usize; 2] {
        [
            self.dataset.matrix().rows(),
            self.dataset.matrix().columns(),
        ]
    }

    fn batch(&self, rows: &[usize], device: &Device) -> burn_rbm::Result<Tensor<2>> {
        let [_, columns] = self.dims();
        let mut values = vec![0.0; rows.len() * columns];
        for (&row, out) in rows.iter().zip(values.chunks_exact_mut(columns)) {
            self.dataset.matrix().copy_row(row, out);
            self.steps.iter().for_each(|step| step.apply(out));
        }
        Ok(Tensor::from_data(
            TensorData::new(values, [rows.len(), columns]),
            device,
        ))
    }
}
