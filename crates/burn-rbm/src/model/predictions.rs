//! A model's answers for a whole data set, and their errors.

use std::iter::zip;

use super::{Model, Output};
use crate::batch::{Weighing, require_order};
use crate::layer::Values;
use crate::tensors::{likeliest, values};
use crate::{
    Autoencoder, ClassRbm, DeepClassifier, DeepRegressor, Examples, Labelled, Quantities,
    RegressionError, Result,
};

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

    /// A regressor's predictions: for each target, a number for each row.
    pub fn predict_quantities(&self, data: &dyn Examples) -> Result<Vec<Vec<f64>>> {
        require_order(data)?;
        let batches = self.outputs(data, Output::Quantities)?;
        let mut targets = vec![Vec::new(); self.targets().unwrap_or(1)];
        for batch in batches {
            for row in values(batch?).chunks_exact(targets.len()) {
                zip(&mut targets, row).for_each(|(target, &value)| target.push(value.into()));
            }
        }
        Ok(targets)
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

impl DeepRegressor {
    /// For each target, a number for each row.
    pub fn predict(&self, data: &dyn Examples) -> Result<Vec<Vec<f64>>> {
        Model::from(self.clone()).predict_quantities(data)
    }

    /// How far it misses each target.
    pub fn errors(&self, data: Quantities<'_>) -> Result<Vec<RegressionError>> {
        data.errors(&self.predict(data.examples)?)
    }
}

impl Autoencoder {
    /// See [`Model::squared_error`].
    pub fn squared_error(&self, data: &dyn Examples) -> Result<f64> {
        Model::from(self.clone()).squared_error(data)
    }
}
