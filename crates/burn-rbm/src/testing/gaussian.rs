//! A tiny RBM with Gaussian units, from its energy alone: sums over the discrete units, and the
//! trapezoid rule over the real ones.

use burn::tensor::Device;

use super::{Exact, Plain, layer_states, states};
use crate::{Backend, Rbm, Units, VisibleLayer};

/// Grid points along each real axis, which spans so many deviations on either side of its mean.
const POINTS: usize = 61;
const REACH: f64 = 9.0;

#[derive(Clone)]
pub(crate) struct ExactGaussian {
    pub(crate) layer: VisibleLayer,
    pub(crate) linear: Exact,
    /// For each unit. Those of discrete units are 0, 0 and 1.
    pub(crate) log_variances: Vec<f64>,
    pub(crate) means: Vec<f64>,
    pub(crate) deviations: Vec<f64>,
}

impl ExactGaussian {
    /// Two Gaussian units, alone and among others, with three hidden units.
    pub(crate) fn cases() -> [Self; 2] {
        let mixed = VisibleLayer::gaussian(1)
            .then(Units::Bernoulli, 1)
            .then(Units::Categorical, 2)
            .then(Units::Gaussian, 1);
        [VisibleLayer::gaussian(2), mixed].map(|layer| {
            let each = |values: [f64; 2], neutral| {
                let mut values = values.into_iter();
                let pick = |is| if is { values.next().unwrap() } else { neutral };
                layer.are(Units::Gaussian).map(pick).collect()
            };
            Self {
                linear: Exact::random(2, [layer.width(), 3], 0.9),
                log_variances: each([-1.0, 0.25], 0.0),
                means: each([40.0, -0.5], 0.0),
                deviations: each([8.0, 0.25], 1.0),
                layer,
            }
        })
    }

    /// The [`cases`](Self::cases) for tests that run chains. A software GPU takes long over those,
    /// and so gets only the mixed one.
    pub(crate) fn cases_for(device: &Device) -> impl Iterator<Item = Self> {
        (Self::cases().into_iter()).skip(usize::from(!Backend::is_cpu(device)))
    }

    pub(crate) fn rbm(&self, device: &Device) -> Rbm {
        let vector = |values: &[f64]| {
            (Plain::from_fn([1, values.len()], |_, unit| values[unit]).tensor(device))
                .squeeze_dim(0)
        };
        (self
            .linear
            .rbm(device)
            .with_visible_layer(self.layer.clone()))
        .and_then(|rbm| rbm.with_log_variance(vector(&self.log_variances)))
        .and_then(|rbm| rbm.with_standardization(vector(&self.means), vector(&self.deviations)))
        .unwrap()
    }

    /// `Σ (x − b)²/2σ² − (x/σ²)ᵀWh − cᵀh + Σ ln deviation`, and the usual terms for other units.
    pub(crate) fn energy(&self, visible: &[f64], hidden: &[f64]) -> f64 {
        let Exact {
            weight,
            visible_bias,
            hidden_bias,
        } = &self.linear;
        let dot = |row: &[f64]| row.iter().zip(hidden).map(|(a, h)| a * h).sum::<f64>();
        let term = |(unit, (is_gaussian, row)): (usize, (bool, &[f64]))| {
            let (x, bias) = (
                (visible[unit] - self.means[unit]) / self.deviations[unit],
                visible_bias.values[unit],
            );
            let variance = self.log_variances[unit].exp();
            match is_gaussian {
                true => {
                    ((x - bias).powi(2) / 2.0 - x * dot(row)) / variance
                        + self.deviations[unit].ln()
                }
                false => -x * (bias + dot(row)),
            }
        };
        let units = self
            .layer
            .are(Units::Gaussian)
            .zip(weight.rows())
            .enumerate();
        units.map(term).sum::<f64>() - dot(&hidden_bias.values)
    }

    pub(crate) fn hidden_states(&self) -> Plain {
        states(self.linear.weight.dims[1])
    }

    pub(crate) fn free_energy(&self, visible: &[f64]) -> f64 {
        let hidden = self.hidden_states();
        let weights = hidden.rows().map(|h| (-self.energy(visible, h)).exp());
        -weights.sum::<f64>().ln()
    }

    /// `∫ function(v) dv`, summed over the discrete units.
    pub(crate) fn integral(&self, function: impl Fn(&[f64]) -> f64) -> f64 {
        let real = Vec::from_iter(
            (0..)
                .zip(self.layer.are(Units::Gaussian))
                .filter(|unit| unit.1),
        );
        let spacing = 2.0 * REACH / (POINTS - 1) as f64;
        let mut sum = 0.0;
        for state in layer_states(&self.layer).rows() {
            let mut row = state.to_vec();
            if real.iter().any(|&(unit, _): &(usize, _)| row[unit] != 0.0) {
                continue;
            }
            for mut point in 0..POINTS.pow(real.len() as u32) {
                for &(unit, _) in &real {
                    let x = (point % POINTS) as f64 * spacing - REACH;
                    row[unit] = self.means[unit] + x * self.deviations[unit];
                    point /= POINTS;
                }
                sum += function(&row);
            }
        }
        sum * (self.deviations.iter().product::<f64>()) * spacing.powi(real.len() as i32)
    }

    pub(crate) fn log_z(&self) -> f64 {
        self.integral(|row| (-self.free_energy(row)).exp()).ln()
    }

    /// Rows that the model can take, of no particular distribution.
    pub(crate) fn rows(&self, seed: u64, count: usize) -> Plain {
        let (states, width) = (layer_states(&self.layer), self.layer.width());
        let (noise, real) = (
            Plain::signed(seed, [count, width], 1.5),
            self.layer.are(Units::Gaussian),
        );
        let real = Vec::from_iter(real);
        Plain::from_fn([count, width], |row, unit| match real[unit] {
            true => {
                f64::from((self.means[unit] + noise.at(row, unit) * self.deviations[unit]) as f32)
            }
            false => states.at(row * row % 7 % states.dims[0], unit),
        })
    }

    /// The gradient of `function` for `W`, `b`, `c` and `ln σ²`, end to end, by central differences.
    pub(crate) fn differences(&self, function: impl Fn(&Self) -> f64) -> Vec<f64> {
        const STEP: f64 = 1e-5;
        let mut slopes = self.linear.differences(|linear| {
            function(&Self {
                linear: linear.clone(),
                ..self.clone()
            })
        });
        let moved = |unit: usize, by: f64| {
            let mut copy = self.clone();
            copy.log_variances[unit] += by;
            function(&copy)
        };
        let units = 0..self.layer.width();
        slopes.extend(units.map(|unit| (moved(unit, STEP) - moved(unit, -STEP)) / (2.0 * STEP)));
        slopes
    }
}
