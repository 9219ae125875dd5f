//! Fitting a data set to a model's units, or saying why it does not fit.

use std::ops::Range;

use burn_rbm::{Coding, Examples, ModelFile, Preprocessing, Units};
use burn_rbm_data::Summary;

use super::census::Tally;
use super::filling::Filling;
use super::scaling::Values;
use super::strays::Rows;
use super::{Input, Types};
use crate::error::{DataError, Place, Result, WidthHint, Within};
use crate::observer::{Note, Observer, Warning};

impl Input {
    /// Treats the data as the model's training data was treated, and checks that it then fits.
    /// Its gaps stay open.
    pub(crate) fn prepare(self, file: &ModelFile, observer: &dyn Observer) -> Result<Self> {
        let rows = match self.types().codings {
            Some(_) => Rows::Inferred,
            None => Rows::New,
        };
        self.require_pictures_of(file)?;
        let mut input = self.with_columns_of(file)?;
        let is_in_range = input.scale(file, rows, observer)?;
        let may_have_strays = !is_in_range || input.layer().has(Units::Count);
        if may_have_strays && !input.lenient_columns().is_empty() {
            input.admit_strays(rows, observer)?;
        }
        let is_plain =
            input.is_all(Units::Bernoulli) && file.model().input_layer() == input.layer();
        if !(is_plain && is_in_range && input.dims()[0] > 0) {
            match file.model().check(&input) {
                Ok(()) => {}
                Err(burn_rbm::Error::OutOfRange {
                    row, column, value, ..
                }) => return Err(input.out_of_range(row, column, value).into()),
                Err(burn_rbm::Error::NotTaken { row, column, .. })
                    if input.layer().has_whole_numbers() =>
                {
                    return Err(input.not_taken(row, column).into());
                }
                Err(error) => return Err(error).within(Place::Data(input.name().to_owned())),
            }
        }
        input.filling = Filling::Open;
        Ok(input)
    }

    /// Whether it has the width of the model in `file`, and only zeros and ones for that model's binary units.
    pub(crate) fn has_only_bits_for(&self, file: &ModelFile) -> bool {
        self.clone().with_columns_of(file).is_ok_and(|input| {
            let summary = input.binary_summary();
            summary.all_integers() && summary.min() >= 0.0 && summary.max() <= 1.0
        })
    }

    /// The `file` for a model that trains on this data, in which a column may be constant no longer.
    pub(crate) fn with_true_constants(&self, file: ModelFile) -> Result<ModelFile> {
        let mut codings = file.codings().unwrap_or_default().to_vec();
        if codings.iter().all(|coding| coding.constant().is_none()) {
            return Ok(file);
        }
        for (coding, tally) in codings.iter_mut().zip(Tally::of_columns(self.dataset())) {
            let varies = |value: f32| tally.min < value || tally.max > value;
            if coding.constant().is_some_and(varies) {
                *coding = Coding::new(coding.choice());
            }
        }
        Ok(file.with_codings(codings)?)
    }

    /// Puts the columns in the model's order, and gives them its types.
    fn with_columns_of(mut self, file: &ModelFile) -> Result<Self> {
        if let (Some(names), Some(_)) = (file.column_names(), self.dataset.column_names()) {
            self.dataset = self
                .dataset
                .with_columns(names)
                .within(Place::ModelColumns)?;
        }
        let layer = file.model().input_layer();
        let visible = layer.variables().count();
        let columns = self.dataset.matrix().columns();
        if columns != visible {
            let hint = if columns == visible + 1 {
                Some(WidthHint::LabelColumn)
            } else {
                (self.dims()[0] == visible).then_some(WidthHint::Transposed)
            };
            let data = self.name().to_owned();
            return Err(DataError::Width {
                data,
                columns,
                expected: visible,
                hint,
            }
            .into());
        }
        Ok(self.with_types(Types {
            codings: file.codings().map(<[_]>::to_vec),
            steps: file.preprocessing().to_vec(),
            ..Types::of_layer(layer, columns)
        }))
    }

    /// Settles the steps for this data, and says whether it is known to lie from 0 to 1 after them.
    fn scale(&mut self, file: &ModelFile, rows: Rows, observer: &dyn Observer) -> Result<bool> {
        if self.types().has_own_values() {
            return Ok(false);
        }
        let columns = self.types().columns_of(Units::Bernoulli);
        let values = Values {
            dataset: &self.dataset,
            columns: &columns,
            summary: self.binary_summary(),
        };
        let data = self.name().to_owned();
        let stored = file.preprocessing();
        let steps = match (rows, file.codings()) {
            (Rows::Inferred, _) => stored.to_vec(),
            (Rows::New, Some(_)) => values
                .steps(stored, self.pixels)
                .within(Place::Data(data.clone()))?,
            (Rows::New, None) => values.unsettled_steps(stored),
        };
        if let Some(misfit) = values.misfit(&steps) {
            observer.warn(Warning::Scale {
                data: data.clone(),
                misfit,
            });
        }
        let scales = |steps: &[Preprocessing]| steps.contains(&Preprocessing::ImageBytes);
        match (scales(stored), scales(&steps)) {
            (false, true) => observer.note(Note::DividedBy255 { data }),
            (true, false) => observer.note(Note::NotDividedBy255 { data }),
            _ => {}
        }
        let ends = values.ends(&steps);
        self.types.steps = steps;
        Ok(ends.iter().all(|end| (0.0..=1.0).contains(end)))
    }

    /// The summary of the binary units' columns.
    fn binary_summary(&self) -> Summary {
        let matrix = self.dataset.matrix();
        if self.is_all(Units::Bernoulli) {
            return matrix.summary();
        }
        let pass = |rows: Range<usize>| {
            let mut values = Vec::new();
            let of_row = |row| {
                values.clear();
                matrix.for_each_nonzero(row, |column, value| {
                    values.extend(self.is_bernoulli(column).then_some(value));
                });
                Summary::of_floats(&values)
            };
            rows.map(of_row)
                .fold(Summary::of_floats(&[]), Summary::join)
        };
        matrix.by_shares(pass, Summary::join)
    }

    /// The error of a value that is no state of its ordinal or count `unit`.
    pub(crate) fn not_taken(&self, row: usize, unit: usize) -> DataError {
        let column = self.column_of(unit);
        let cell = self.describe(row, column, f32::NAN);
        match self.types().kinds[column] {
            Units::Count => DataError::NotACount { cell },
            _ => DataError::NotAGrade { cell },
        }
    }

    fn column_of(&self, unit: usize) -> usize {
        let variables = self.layer().variables();
        variables.take_while(|(_, units)| units.end <= unit).count()
    }

    fn out_of_range(&self, row: usize, unit: usize, value: f32) -> DataError {
        let cell = self.describe(row, self.column_of(unit), value);
        if value < 0.0 {
            return DataError::Negative { cell };
        }
        let largest = self.binary_summary().max();
        DataError::AboveOne { cell, largest }
    }
}
