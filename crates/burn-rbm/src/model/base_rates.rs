//! The model in which the variables are independent.

use burn::Tensor;
use burn::tensor::Device;

use super::{Units, Values, VisibleLayer};
use crate::error::{require_finite, require_size};
use crate::examples::{tensor, with_values};
use crate::{Error, Examples, Result};

/// Independent variables, each with the rates that it has in a data set.
///
/// It is an RBM without weights: the start of training and of annealing, and the likelihood that
/// any model should beat. [`Rbm::base_rates`](crate::Rbm::base_rates) fits one.
#[derive(Clone, Debug, PartialEq)]
pub struct BaseRates {
    layer: VisibleLayer,
    biases: Vec<f32>,
}

impl BaseRates {
    pub(crate) fn new(layer: VisibleLayer, biases: Vec<f32>) -> Result<Self> {
        require_size("base rates", layer.width(), biases.len())?;
        require_finite("base rates", &biases)?;
        Ok(Self { layer, biases })
    }

    pub(crate) fn fit(layer: &VisibleLayer, data: &dyn Examples, device: &Device) -> Result<Self> {
        let (sums, rows) = (column_sums(layer, data, device)?, data.dims()[0] as f64);
        // One imagined row of each value keeps the bias of a constant column finite.
        let biases = layer.variables().flat_map(|(units, span)| {
            let levels = span.len() as f64;
            sums[span].iter().map(move |sum| {
                let others = match units {
                    Units::Bernoulli => rows - sum + 1.0,
                    Units::Categorical => rows + levels,
                };
                ((sum + 1.0) / others).ln() as f32
            })
        });
        Self::new(layer.clone(), biases.collect())
    }

    /// The same with one more variable, whose levels are equally likely.
    pub(crate) fn with_group(mut self, levels: usize) -> Self {
        self.biases.resize(self.biases.len() + levels, 0.0);
        self.layer = self.layer.then(Units::Categorical, levels);
        self
    }

    pub(crate) fn check_layer(&self, layer: &VisibleLayer) -> Result<()> {
        if self.layer == *layer {
            return Ok(());
        }
        Err(Error::Mismatch(
            "the base rates are of other units than the model's",
        ))
    }

    pub(crate) fn biases(&self) -> &[f32] {
        &self.biases
    }

    /// The biases as one row.
    pub(crate) fn tensor(&self, device: &Device) -> Tensor<2> {
        tensor(self.biases.clone(), [1, self.biases.len()], device)
    }

    /// `ln Σᵥ exp(biasesᵀv)`.
    pub(crate) fn log_z(&self) -> f64 {
        let variable = |(units, span): (Units, std::ops::Range<usize>)| {
            let off = (units == Units::Bernoulli).then_some(0.0);
            let on = self.biases[span].iter().map(|&bias| f64::from(bias));
            crate::likelihood::log_sum_exp(&on.chain(off).collect::<Vec<_>>())
        };
        self.layer.variables().map(variable).sum()
    }

    /// The mean over the rows, in nats.
    pub(crate) fn log_likelihood(&self, data: &dyn Examples, device: &Device) -> Result<f64> {
        let sums = column_sums(&self.layer, data, device)?;
        let total: f64 = (sums.iter().zip(&self.biases))
            .map(|(sum, &bias)| sum * f64::from(bias))
            .sum();
        Ok(total / data.dims()[0] as f64 - self.log_z())
    }
}

fn column_sums(layer: &VisibleLayer, data: &dyn Examples, device: &Device) -> Result<Vec<f64>> {
    let mut sums = vec![0.0f64; layer.width()];
    for chunk in layer.checked_chunks(data, Values::Means, 0, device)? {
        with_values(chunk?, |values| {
            for row in values.chunks_exact(layer.width()) {
                for (sum, &value) in sums.iter_mut().zip(row) {
                    *sum += f64::from(value);
                }
            }
        });
    }
    Ok(sums)
}
