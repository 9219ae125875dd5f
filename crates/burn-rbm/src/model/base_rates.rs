//! The model in which the variables are independent.

use std::f64::consts::TAU;
use std::ops::Range;

use burn::tensor::Device;

use super::moments::{Moments, moments};
use super::{Rbm, Units, VisibleLayer};
use crate::error::{require_deviations, require_finite, require_size};
use crate::examples::values;
use crate::{Error, Examples, Generator, Result};

/// Independent variables, each with the rates that it has in a data set, or with its mean and
/// deviation there.
///
/// It is an RBM without weights: the start of training and of annealing, and the likelihood that
/// any model should beat. [`Rbm::base_rates`](crate::Rbm::base_rates) fits one.
#[derive(Clone, Debug, PartialEq)]
pub struct BaseRates {
    layer: VisibleLayer,
    /// That of a Gaussian unit is its mean.
    biases: Vec<f32>,
    /// 1 for a unit that is not Gaussian.
    deviations: Vec<f32>,
}

impl BaseRates {
    pub(crate) fn new(layer: VisibleLayer, biases: Vec<f32>, deviations: Vec<f32>) -> Result<Self> {
        require_size("base rates", layer.width(), biases.len())?;
        require_size("deviations", layer.width(), deviations.len())?;
        require_finite("base rates", &biases)?;
        require_deviations(&deviations)?;
        Ok(Self {
            layer,
            biases,
            deviations,
        })
    }

    pub(crate) fn fit(layer: &VisibleLayer, data: &dyn Examples, device: &Device) -> Result<Self> {
        let moments = moments(layer, data, device)?;
        // One imagined row of each value keeps the bias of a constant column finite.
        let fitted = layer.variables().flat_map(|(units, span)| {
            let levels = span.len() as f64;
            moments[span].iter().map(move |&own| {
                let Moments {
                    rows,
                    mean,
                    variance,
                } = own;
                let ones = mean * rows + 1.0;
                let (bias, deviation) = match units {
                    Units::Bernoulli => ((ones / (rows + 2.0 - ones)).ln(), 1.0),
                    Units::Categorical => ((ones / (rows + levels)).ln(), 1.0),
                    // A constant column is left at its own scale, unless that is lost in rounding.
                    Units::Gaussian if own.is_constant() => (mean, own.resolution().max(1.0)),
                    Units::Gaussian => (mean, variance.sqrt()),
                };
                (bias as f32, deviation as f32)
            })
        });
        let (biases, deviations) = fitted.unzip();
        Self::new(layer.clone(), biases, deviations)
    }

    /// What `rbm` would be without its weights.
    pub(crate) fn without_weights(rbm: &Rbm) -> Result<Self> {
        let (layer, mut biases) = (rbm.visible_layer(), values(rbm.visible_bias()));
        let mut deviations = vec![1.0; layer.width()];
        if let Some((scaling, logs)) = rbm.standardization().zip(rbm.log_variance()) {
            let [means, scales, logs] = [scaling.means(), scaling.deviations(), logs].map(values);
            for (unit, _) in layer.are_gaussian().enumerate().filter(|&(_, is)| is) {
                biases[unit] = means[unit] + scales[unit] * biases[unit];
                deviations[unit] = scales[unit] * (0.5 * logs[unit]).exp();
            }
        }
        Self::new(layer.clone(), biases, deviations)
    }

    /// The mean of each unit.
    pub fn means(&self) -> Vec<f32> {
        let variable = |(units, span): (Units, Range<usize>)| {
            let log_sum = self.log_sum(units, span.clone());
            self.biases[span].iter().map(move |&bias| match units {
                Units::Gaussian => bias,
                _ => (f64::from(bias) - log_sum).exp() as f32,
            })
        };
        self.layer.variables().flat_map(variable).collect()
    }

    /// So many rows of the [`means`](Self::means), but with a draw for each Gaussian unit.
    pub(crate) fn scattered_means(&self, rows: usize, generator: &mut Generator) -> Vec<f32> {
        let means = self.means();
        let units = self.layer.are_gaussian().enumerate().cycle();
        let value = |(normal, (unit, is_gaussian)): (f32, (usize, bool))| {
            means[unit] + f32::from(is_gaussian) * self.deviations[unit] * normal
        };
        let normals = generator.normals([rows, means.len()], 1.0);
        normals.into_iter().zip(units).map(value).collect()
    }

    /// The log-likelihood of a row, up to a constant.
    pub(crate) fn log_weight(&self, row: &[f32]) -> f64 {
        let term = |(unit, is_gaussian): (usize, bool)| {
            let value = f64::from(row[unit]);
            let bias = f64::from(self.biases[unit]);
            match is_gaussian {
                true => -0.5 * ((value - bias) / f64::from(self.deviations[unit])).powi(2),
                false => value * bias,
            }
        };
        self.layer.are_gaussian().enumerate().map(term).sum()
    }

    /// The same with one more variable, whose levels are equally likely.
    pub(crate) fn with_group(mut self, levels: usize) -> Self {
        self.layer = self.layer.then(Units::Categorical, levels);
        self.biases.resize(self.layer.width(), 0.0);
        self.deviations.resize(self.layer.width(), 1.0);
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

    pub(crate) fn deviations(&self) -> &[f32] {
        &self.deviations
    }

    /// `ln Σᵥ exp(biasesᵀv)` over the units that are not Gaussian.
    pub(crate) fn discrete_log_z(&self) -> f64 {
        (self.layer.variables())
            .filter(|(units, _)| *units != Units::Gaussian)
            .map(|(units, span)| self.log_sum(units, span))
            .sum()
    }

    /// That over the states of one variable.
    fn log_sum(&self, units: Units, span: Range<usize>) -> f64 {
        let off = (units == Units::Bernoulli).then_some(0.0);
        let on = self.biases[span].iter().map(|&bias| f64::from(bias));
        crate::likelihood::log_sum_exp(&on.chain(off).collect::<Vec<_>>())
    }

    /// The mean over the rows, in nats.
    pub(crate) fn log_likelihood(&self, data: &dyn Examples, device: &Device) -> Result<f64> {
        let moments = moments(&self.layer, data, device)?;
        let term = |(unit, is_gaussian): (usize, bool)| {
            let (Moments { mean, variance, .. }, bias) =
                (moments[unit], f64::from(self.biases[unit]));
            let own = f64::from(self.deviations[unit]).powi(2);
            match is_gaussian {
                true => -0.5 * ((variance + (mean - bias).powi(2)) / own + (TAU * own).ln()),
                false => mean * bias,
            }
        };
        let total: f64 = self.layer.are_gaussian().enumerate().map(term).sum();
        Ok(total - self.discrete_log_z())
    }
}
