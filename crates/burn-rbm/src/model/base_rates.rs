//! The model in which the variables are independent.

use std::f64::consts::TAU;
use std::ops::Range;

use burn::tensor::Device;

use super::{Units, Values, VisibleLayer};
use crate::error::{require_deviations, require_finite, require_size};
use crate::examples::with_values;
use crate::{Error, Examples, Result};

/// A column is constant if its deviation is below this share of its mean, or below the other.
const RESOLUTION: f64 = 4.0 * f32::EPSILON as f64;
const SMALLEST_DEVIATION: f64 = 1e-30;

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
        let (moments, rows) = (moments(layer, data, device)?, data.dims()[0] as f64);
        // One imagined row of each value keeps the bias of a constant column finite.
        let fitted = layer.variables().flat_map(|(units, span)| {
            let levels = span.len() as f64;
            moments[span].iter().map(move |&[mean, variance]| {
                let ones = mean * rows + 1.0;
                let (bias, deviation) = match units {
                    Units::Bernoulli => ((ones / (rows + 2.0 - ones)).ln(), 1.0),
                    Units::Categorical => ((ones / (rows + levels)).ln(), 1.0),
                    // A constant column is left at its own scale, unless that is lost in rounding.
                    Units::Gaussian if is_constant([mean, variance]) => {
                        (mean, (RESOLUTION * mean.abs()).max(1.0))
                    }
                    Units::Gaussian => (mean, variance.sqrt()),
                };
                (bias as f32, deviation as f32)
            })
        });
        let (biases, deviations) = fitted.unzip();
        Self::new(layer.clone(), biases, deviations)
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
        let variable = |(units, span): (Units, Range<usize>)| {
            let off = (units == Units::Bernoulli).then_some(0.0);
            let on = self.biases[span].iter().map(|&bias| f64::from(bias));
            crate::likelihood::log_sum_exp(&on.chain(off).collect::<Vec<_>>())
        };
        (self.layer.variables())
            .filter(|(units, _)| *units != Units::Gaussian)
            .map(variable)
            .sum()
    }

    /// The mean over the rows, in nats.
    pub(crate) fn log_likelihood(&self, data: &dyn Examples, device: &Device) -> Result<f64> {
        let moments = moments(&self.layer, data, device)?;
        let term = |(unit, is_gaussian): (usize, bool)| {
            let ([mean, variance], bias) = (moments[unit], f64::from(self.biases[unit]));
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

fn is_constant([mean, variance]: [f64; 2]) -> bool {
    variance.sqrt() < SMALLEST_DEVIATION.max(RESOLUTION * mean.abs())
}

/// For a layer with Gaussian units, whether each unit's column varies by no more than rounding.
pub(crate) fn constant_columns(
    layer: &VisibleLayer,
    data: &dyn Examples,
    device: &Device,
) -> Result<Vec<bool>> {
    let moments = moments(layer, data, device)?;
    Ok(moments.into_iter().map(is_constant).collect())
}

/// Each unit's mean and, if any is Gaussian, its variance.
fn moments(layer: &VisibleLayer, data: &dyn Examples, device: &Device) -> Result<Vec<[f64; 2]>> {
    let (width, has_gaussians) = (layer.width(), layer.has(Units::Gaussian));
    let (mut sums, mut squares) = (vec![0.0f64; width], vec![0.0f64; width]);
    // Squares about the first row lose no digits to a large mean, and are 0 for a constant.
    let mut origin = Vec::new();
    for chunk in layer.checked_chunks(data, Values::Means, 0, device)? {
        with_values(chunk?, |values| {
            if origin.is_empty() {
                let first = values[..width].iter().zip(layer.are_gaussian());
                origin.extend(first.map(|(&value, is)| if is { f64::from(value) } else { 0.0 }));
            }
            for row in values.chunks_exact(width) {
                let offsets = || {
                    row.iter()
                        .zip(&origin)
                        .map(|(&x, from)| f64::from(x) - from)
                };
                sums.iter_mut()
                    .zip(offsets())
                    .for_each(|(sum, x)| *sum += x);
                if has_gaussians {
                    (squares.iter_mut().zip(offsets())).for_each(|(sum, x)| *sum += x * x);
                }
            }
        });
    }
    let rows = data.dims()[0] as f64;
    let each = |unit: usize| {
        let mean = sums[unit] / rows;
        [
            origin[unit] + mean,
            (squares[unit] / rows - mean * mean).max(0.0),
        ]
    };
    Ok((0..width).map(each).collect())
}
