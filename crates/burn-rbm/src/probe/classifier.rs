//! The fitted classifier.

use burn::Tensor;

use crate::batch::chunks;
use crate::error::{require_finite, require_size};
use crate::primitives::Product;
use crate::tensors::{highest, values};
use crate::{Examples, Labelled, Result};

/// Multinomial logistic regression. Fit one with [`LinearProbeConfig`](super::LinearProbeConfig).
#[derive(Clone, Debug)]
pub struct LinearProbe {
    /// `[features, classes]`.
    pub(super) weight: Tensor<2>,
    /// `[1, classes]`.
    pub(super) bias: Tensor<2>,
    /// The class that each output stands for.
    pub(super) classes: Vec<usize>,
    pub(super) l2: f64,
    pub(super) validation_error: f64,
}

impl LinearProbe {
    /// The L2 weight that the validation data chose.
    pub fn l2(&self) -> f64 {
        self.l2
    }

    /// The share of the validation rows that it gets wrong.
    pub fn validation_error(&self) -> f64 {
        self.validation_error
    }

    /// The likeliest class of each row.
    pub fn predict(&self, examples: &dyn Examples) -> Result<Vec<usize>> {
        let [features, classes] = self.weight.dims();
        require_size("columns", features, examples.dims()[1])?;
        let mut predictions = Vec::new();
        for chunk in chunks(examples, classes, &self.weight.device())? {
            let scores = values(chunk?.product(self.weight.clone()) + self.bias.clone());
            require_finite("classifier's inputs", &scores)?;
            predictions.extend(
                scores
                    .chunks_exact(classes)
                    .map(|row| self.classes[highest(row.iter())]),
            );
        }
        Ok(predictions)
    }

    /// The share of the rows that it gets wrong.
    pub fn error(&self, data: Labelled<'_>) -> Result<f64> {
        data.error(&self.predict(data.examples)?)
    }
}
