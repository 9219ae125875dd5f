//! Ridge regression, the probe for a quantity.

use burn::Tensor;
use burn::tensor::Device;

use super::LinearProbeConfig;
use super::objective::{Affine, Objective, Targets};
use crate::batch::{Weighing, chunks, require_order};
use crate::error::{require, require_finite, require_size};
use crate::primitives::{Product, with_primitives};
use crate::tensors::{total, values};
use crate::{Examples, Result};

/// A data set with a number for each row.
#[derive(Clone, Copy)]
pub struct Measured<'a> {
    examples: &'a dyn Examples,
    quantities: &'a [f64],
    weights: Weighing<'a>,
}

impl<'a> Measured<'a> {
    /// Pairs the rows with their `quantities`.
    pub fn new(examples: &'a dyn Examples, quantities: &'a [f64]) -> Result<Self> {
        require_order(examples)?;
        require_size("quantities", examples.dims()[0], quantities.len())?;
        for &quantity in quantities {
            require(
                quantity.abs() < 1e100,
                "a quantity",
                "below 1e100",
                quantity,
            )?;
        }
        Ok(Self {
            examples,
            quantities,
            weights: Weighing::of(examples)?,
        })
    }

    fn mean(self, term: impl Fn(f64) -> f64) -> f64 {
        let terms = self.quantities.iter().map(|&each| term(each));
        self.weights.mean(terms)
    }
}

/// A linear model of a quantity. Fit one with [`LinearProbeConfig::fit_ridge`].
#[derive(Clone, Debug)]
pub struct RidgeProbe {
    /// It gives the quantity less its mean, in its deviations.
    model: Affine,
    mean: f64,
    deviation: f64,
    l2: f64,
    validation_rmse: f64,
}

impl LinearProbeConfig {
    /// Minimizes `Σ residual² + l2·‖w‖²` on `train`, with the L2 weight that gives the lowest error
    /// on `validation`. `l2` is scikit-learn's `alpha`. It tells `progress` the share of the L2
    /// weights that it has tried.
    pub fn fit_ridge(
        &self,
        train: Measured<'_>,
        validation: Measured<'_>,
        device: &Device,
        mut progress: impl FnMut(f64),
    ) -> Result<RidgeProbe> {
        let columns = [train, validation].map(|data| data.examples.dims()[1]);
        require_size("columns", columns[0], columns[1])?;
        self.check()?;
        let mean = train.mean(|quantity| quantity);
        let variance = train.mean(|quantity| (quantity - mean).powi(2));
        let deviation = if variance > 0.0 { variance.sqrt() } else { 1.0 };
        let fit = with_primitives!(&device.clone().without_autodiff(), |ops| {
            let objective = |data: Measured<'_>| {
                let scaled = data.quantities.iter();
                let scaled = scaled.map(|quantity| ((quantity - mean) / deviation) as f32);
                let scaled = Vec::from_iter(scaled);
                Objective::new(ops.clone(), data.examples, Targets::Quantities(&scaled))
            };
            self.search(&objective(train)?, &objective(validation)?, &mut progress)
        });
        Ok(RidgeProbe {
            model: fit.model,
            mean,
            deviation,
            l2: fit.l2,
            validation_rmse: fit.validation_error.sqrt() * deviation,
        })
    }
}

impl RidgeProbe {
    /// The L2 weight that the validation data chose.
    pub fn l2(&self) -> f64 {
        self.l2
    }

    /// The root of the mean squared error on the validation rows.
    pub fn validation_rmse(&self) -> f64 {
        self.validation_rmse
    }

    /// Its weights as a column, and its intercept.
    pub(crate) fn coefficients(&self) -> (Tensor<2>, f64) {
        let weights = self.model.weight.clone().transpose() * self.deviation;
        (
            weights,
            self.mean + self.deviation * total(self.model.bias.clone()),
        )
    }

    /// The quantity for each row.
    pub fn predict(&self, examples: &dyn Examples) -> Result<Vec<f64>> {
        let weight: Tensor<2> = self.model.weight.clone().transpose();
        require_size("columns", weight.dims()[0], examples.dims()[1])?;
        let mut predictions = Vec::new();
        for chunk in chunks(examples, 1, &weight.device())? {
            let scaled = values(chunk?.product(weight.clone()) + self.model.bias.clone());
            require_finite("probe's inputs", &scaled)?;
            let restore = |scaled: f32| self.mean + self.deviation * f64::from(scaled);
            predictions.extend(scaled.into_iter().map(restore));
        }
        Ok(predictions)
    }

    /// The root of the mean squared error.
    pub fn rmse(&self, data: Measured<'_>) -> Result<f64> {
        let pairs = self
            .predict(data.examples)?
            .into_iter()
            .zip(data.quantities);
        let squares = pairs.map(|(found, wanted)| (found - wanted).powi(2));
        Ok(data.weights.mean(squares).sqrt())
    }
}
