//! A row out for each row in: features, reconstructions, scores and labels.

use burn_rbm::burn::Tensor;
use burn_rbm::{Model, Output};

use super::{Columns, Fitted, Values};
use crate::data::{Input, Selection, class_names, unit_names};
use crate::error::{ModelError, Result};
use crate::observer::GapFate;

/// A classifier's labels for some rows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// The classifier's labels, in the order of its probabilities.
    pub names: Vec<String>,
    /// Each row's position among them.
    pub classes: Vec<usize>,
    /// If the data has labels, the share of them that differ.
    pub error: Option<f64>,
}

impl Prediction {
    /// Each row's label.
    pub fn labels(&self) -> Vec<&str> {
        self.classes
            .iter()
            .map(|&class| &*self.names[class])
            .collect()
    }
}

impl Fitted {
    /// Each row's features: the top hidden layer.
    pub fn transform(&self, data: impl Into<Selection>) -> Result<Values> {
        self.apply(data.into(), Output::Features)
    }

    /// Each row's reconstruction from its features, with a column for each level of a categorical one.
    pub fn reconstruct(&self, data: impl Into<Selection>) -> Result<Values> {
        self.apply(data.into(), Output::Reconstruction)
    }

    /// Each row's free energy; lower is likelier. That of a row with gaps is of its known values.
    pub fn score(&self, data: impl Into<Selection>) -> Result<Values> {
        self.apply(data.into(), Output::FreeEnergy)
    }

    /// A classifier's probability of each class, for each row.
    pub fn class_probs(&self, data: impl Into<Selection>) -> Result<Values> {
        self.apply(data.into(), Output::ClassProbs)
    }

    /// A regressor's predictions for each row, in the targets' own units.
    pub fn predict_quantities(&self, data: impl Into<Selection>) -> Result<Values> {
        self.apply(data.into(), Output::Quantities)
    }

    /// The names of a regressor's targets. Another model is refused.
    pub fn target_names(&self) -> Result<Vec<String>> {
        let count = self
            .file()
            .model()
            .targets()
            .ok_or(ModelError::NoRegressor)?;
        Ok(class_names(self.file(), count))
    }

    /// A classifier's label for each row.
    pub fn predict(&self, data: impl Into<Selection>) -> Result<Prediction> {
        self.class_names()?;
        self.classify(&self.read(data)?)
    }

    /// The same for data that is [read](Self::read) already.
    pub fn classify(&self, input: &Input) -> Result<Prediction> {
        let names = self.class_names()?;
        let classes = self.file().model().predict(input)?;
        let error = input.class_error(&names, &classes, self.observer())?;
        Ok(Prediction {
            names,
            classes,
            error,
        })
    }

    /// A classifier's labels. Another model is refused.
    pub fn class_names(&self) -> Result<Vec<String>> {
        let count = self
            .file()
            .model()
            .classes()
            .ok_or(ModelError::NoClassifier)?;
        Ok(class_names(self.file(), count))
    }

    /// The name of the column that its labels came from, or else `label`.
    pub fn label_column(&self) -> &str {
        self.file().label_column().unwrap_or("label")
    }

    /// The names of an `output`'s columns. One that this kind of model lacks is refused.
    pub fn output_names(&self, output: Output) -> Result<Vec<String>> {
        let model = self.file().model();
        match (output, model.check_output(output)) {
            (Output::ClassProbs, _) => self.class_names(),
            (Output::Quantities, _) => self.target_names(),
            (_, Err(cause)) if matches!(model, Model::Dbn(_)) => {
                Err(ModelError::NotOneRbm { cause }.into())
            }
            (_, Err(cause)) => Err(cause.into()),
            (Output::Reconstruction, _) => Ok(unit_names(self.file())),
            (Output::FreeEnergy, _) => Ok(vec!["free_energy".to_owned()]),
            _ => Ok((0..model.dims()[1])
                .map(|unit| format!("h{unit}"))
                .collect()),
        }
    }

    /// [`read`](Self::read) for this `output`. A free energy sums the gaps out, so they stay open for it.
    pub fn read_for(&self, data: impl Into<Selection>, output: Output) -> Result<Input> {
        if output != Output::FreeEnergy {
            return self.read(data);
        }
        let input = self.read_with_gaps(self.reader().with_empty_rows(), &data.into())?;
        input.note_gaps(GapFate::SummedOut, self.observer());
        Ok(input)
    }

    /// An `output` for a batch of rows at a time, each row after row.
    ///
    /// Batches that `nth`, `skip` or `step_by` pass over cost nothing, so threads can share a pass.
    pub fn batches<'a>(
        &'a self,
        input: &'a Input,
        output: Output,
    ) -> Result<impl Iterator<Item = Result<Vec<f32>>> + use<'a>> {
        let file = self.file();
        Ok(Batches {
            fitted: self,
            output,
            tensors: file
                .model()
                .outputs_from(input, output, file.base_rates())?,
        })
    }

    fn apply(&self, data: Selection, output: Output) -> Result<Values> {
        let columns = Columns::of_numbers(self.output_names(output)?);
        let input = self.read_for(data, output)?;
        let mut values = Vec::new();
        for batch in self.batches(&input, output)? {
            values.extend(batch?);
        }
        Ok(Values { columns, values })
    }
}

struct Batches<'a, I> {
    fitted: &'a Fitted,
    output: Output,
    tensors: I,
}

impl<I> Batches<'_, I> {
    fn decoded(&self, batch: burn_rbm::Result<Tensor<2>>) -> Result<Vec<f32>> {
        let mut values = batch?.try_into_vec_as()?;
        if self.output == Output::Reconstruction {
            self.fitted.file().decode_means(&mut values);
        }
        Ok(values)
    }
}

impl<I: Iterator<Item = burn_rbm::Result<Tensor<2>>>> Iterator for Batches<'_, I> {
    type Item = Result<Vec<f32>>;

    fn next(&mut self) -> Option<Self::Item> {
        let batch = self.tensors.next()?;
        Some(self.decoded(batch))
    }

    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        let batch = self.tensors.nth(skipped)?;
        Some(self.decoded(batch))
    }
}
