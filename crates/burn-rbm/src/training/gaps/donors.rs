//! Where the chain of a stream's new row starts: at the values of a recent row that fits it.
//!
//! The recent rows' hidden states stand for `p(h)`. Choosing one in proportion to
//! `p(the known values | h)` is then a draw from the posterior, in which each mode has its share.

use std::iter::zip;

use burn_rbm_kernels::Noise;

use crate::examples::{tensor, values};
use crate::model::Machine;
use crate::primitives::Primitives;
use crate::store::unfit;
use crate::{Result, State, Units};

const MOST_DONORS: usize = 128;

/// No probability counts as less, so that its logarithm is finite.
const LEAST_PROBABILITY: f32 = 1e-7;

/// The latest rows, with their gaps filled.
#[derive(Default)]
pub(super) struct Donors(Vec<f32>);

impl Donors {
    pub(super) fn add(&mut self, rows: &[f32], width: usize) {
        self.0.extend_from_slice(rows);
        let surplus = self.0.len().saturating_sub(MOST_DONORS * width);
        self.0.drain(..surplus);
    }

    /// `None` before the first batch.
    pub(super) fn choice<P: Primitives>(
        &self,
        machine: &Machine<P>,
        noise: Noise,
    ) -> Option<Choice<'_>> {
        if self.0.is_empty() {
            return None;
        }
        let width = machine.dims()[0];
        let dims = [self.0.len() / width, width];
        let rows = machine.load_rows(tensor(self.0.clone(), dims, machine.ops.device()));
        let hidden = machine.sample_hidden(&rows, noise);
        let means = values(machine.unload_rows(machine.visible_means(&hidden)));
        let variances = match machine.layer.gaussians() {
            Some(units) => {
                values(units.variances.clone() * units.scaling.deviations.clone().square())
            }
            None => vec![1.0; width],
        };
        let variables = machine.layer.units().variables();
        let kinds = variables.flat_map(|(units, span)| span.map(move |_| units));
        let units = Vec::from_iter(zip(kinds, variances));
        let laws = zip(means, units.iter().cycle())
            .map(|(mean, &(units, variance))| Law::new(units, mean, variance));
        Some(Choice {
            rows: &self.0,
            laws: laws.collect(),
        })
    }

    pub(super) fn save(&self, state: &mut State) {
        if !self.0.is_empty() {
            state.put_array("donors", &[self.0.len()], &self.0);
        }
    }

    pub(super) fn restore(&mut self, state: &State, width: usize) -> Result<()> {
        self.0 = state.array("donors").unwrap_or_default();
        match self.0.len().is_multiple_of(width) {
            true => Ok(()),
            false => Err(unfit("donors")),
        }
    }
}

/// The donors, each with the law of every unit given its hidden states.
pub(super) struct Choice<'a> {
    rows: &'a [f32],
    laws: Vec<Law>,
}

impl Choice<'_> {
    /// The donor that a `uniform` number picks for a row with NaN in its gaps.
    pub(super) fn draw(&self, given: &[f32], uniform: f32) -> &[f32] {
        let width = given.len();
        let log_weight = |laws: &[Law]| -> f32 {
            let known = zip(laws, given).filter(|(_, value)| !value.is_nan());
            known.map(|(law, &value)| law.log_weight(value)).sum()
        };
        let logs = Vec::from_iter(self.laws.chunks(width).map(log_weight));
        let highest = logs.iter().copied().fold(f32::MIN, f32::max);
        let weights = Vec::from_iter(logs.iter().map(|log| (log - highest).exp()));
        let mut left = uniform * weights.iter().sum::<f32>();
        let chosen = weights.iter().position(|weight| {
            left -= weight;
            left < 0.0
        });
        &self.rows[chosen.unwrap_or(0) * width..][..width]
    }
}

enum Law {
    Discrete { log_on: f32, log_off: f32 },
    Normal { mean: f32, variance: f32 },
}

impl Law {
    fn new(units: Units, mean: f32, variance: f32) -> Self {
        let log = |probability: f32| probability.max(LEAST_PROBABILITY).ln();
        match units {
            Units::Bernoulli => Self::Discrete {
                log_on: log(mean),
                log_off: log(1.0 - mean),
            },
            Units::Categorical => Self::Discrete {
                log_on: log(mean),
                log_off: 0.0,
            },
            Units::Gaussian => Self::Normal { mean, variance },
        }
    }

    /// `ln p(value)`, less a term that all donors share.
    fn log_weight(&self, value: f32) -> f32 {
        match *self {
            Self::Discrete { log_on, log_off } => value * log_on + (1.0 - value) * log_off,
            Self::Normal { mean, variance } => -(value - mean).powi(2) / (2.0 * variance),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::VisibleLayer;
    use crate::primitives::Portable;
    use crate::testing::{Exact, Plain, assert_close, default_device};

    /// The second column tells the one hidden unit's state for certain, and the first hints at it.
    #[test]
    fn a_donor_is_chosen_by_its_posterior() {
        let device = default_device();
        let exact = Exact {
            weight: Plain::from_fn([2, 1], |unit, _| [1.5, 60.0][unit]),
            visible_bias: Plain::from_fn([1, 2], |_, _| 0.0),
            hidden_bias: Plain::from_fn([1, 1], |_, _| -30.0),
        };
        let pair = |values: [f32; 2]| tensor(values.to_vec(), [2], &device);
        let layer = VisibleLayer::default()
            .then(Units::Gaussian, 1)
            .then(Units::Bernoulli, 1);
        let gaussian = (exact.rbm(&device).with_visible_layer(layer).unwrap())
            .with_standardization(pair([10.0, 0.0]), pair([2.0, 1.0]))
            .unwrap();
        let logistic = |input: f64| 1.0 / (1.0 + (-input).exp());
        for (rbm, known, likelihood_ratio) in [
            (exact.rbm(&device), 1.0, logistic(1.5) / 0.5),
            (exact.rbm(&device), 0.0, logistic(-1.5) / 0.5),
            // Standardized, 13 is the mean with the unit on, and 1.5 from that with it off.
            (gaussian, 13.0, (1.5f64 * 1.5 / 2.0).exp()),
        ] {
            let mut donors = Donors::default();
            donors.add(&[known, 1.0, known, 0.0, known, 0.0], 2);
            let machine = rbm.machine(Portable::new(&device));
            let choice = donors.choice(&machine, Noise::new(0)).unwrap();
            let drawn = |index: u16| choice.draw(&[known, f32::NAN], f32::from(index) / 1000.0)[1];
            let found = (0..1000).map(drawn).sum::<f32>() / 1000.0;
            assert_close(
                &[found],
                &[likelihood_ratio / (likelihood_ratio + 2.0)],
                0.002,
            );
        }
    }
}
