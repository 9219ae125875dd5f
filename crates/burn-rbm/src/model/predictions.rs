//! A model's answers for a whole data set, and their errors.

use super::{Model, Output};
use crate::batch::{Weighing, require_order};
use crate::layer::Values;
use crate::tensors::likeliest;
use crate::{Autoencoder, ClassRbm, DeepClassifier, Examples, Labelled, Result};

impl Model {
    /// The likeliest class of each row, by a classifier.
    pub fn predict(&self, data: &dyn Examples) -> Result<Vec<usize>> {
        require_order(data)?;
        let mut classes = Vec::new();
        for probs in self.outputs(data, Output::ClassProbs)? {
            classes.extend(likeliest(probs?));
        }
        Ok(classes)
    }

    /// The squared distance between a row and its reconstruction, as a mean over the rows.
    pub fn squared_error(&self, data: &dyn Examples) -> Result<f64> {
        let reconstruct = self.compute(Output::Reconstruction)?;
        let mut sum = 0.0;
        let all = Weighing::of(data)?;
        for chunk in all.along(self.checked_batches(data, Values::Means)?) {
            let (chunk, weights) = chunk?;
            let residuals =
                reconstruct(chunk.clone()) - chunk.into_tensor(&self.device().without_autodiff());
            sum += weights.sum_of((residuals.clone() * residuals).sum_dim(1).squeeze_dim(1));
        }
        Ok(sum / all.total())
    }
}

macro_rules! classifiers {
    ($($kind:ty),+) => {$(
        impl $kind {
            /// The likeliest class of each row.
            pub fn predict(&self, data: &dyn Examples) -> Result<Vec<usize>> {
                Model::from(self.clone()).predict(data)
            }

            /// The share of the rows that it gets wrong.
            pub fn error(&self, data: Labelled<'_>) -> Result<f64> {
                data.error(&self.predict(data.examples)?)
            }
        }
    )+};
}
classifiers!(ClassRbm, DeepClassifier);

impl Autoencoder {
    /// See [`Model::squared_error`].
    pub fn squared_error(&self, data: &dyn Examples) -> Result<f64> {
        Model::from(self.clone()).squared_error(data)
    }
}
