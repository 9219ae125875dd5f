//! Where the chain of a row with gaps starts: at the values of a whole row that fits it.
//!
//! The whole rows' hidden states stand for `p(h)`. Choosing one in proportion to
//! `p(the known values | h)` is then a draw from the posterior, in which each mode has its share.

use std::iter::zip;

use burn_rbm_kernels::Noise;

use crate::Result;
use crate::batch::PartialRow;
use crate::layer::Density;
use crate::machine::Machine;
use crate::primitives::Primitives;
use crate::state::{State, unfit};

const MOST_DONORS: usize = 128;

/// Rows that stand for the model: samples of it, or a stream's latest with their gaps filled.
#[derive(Default)]
pub(crate) struct Donors(Vec<f32>);

impl Donors {
    pub(crate) fn new(rows: Vec<f32>) -> Self {
        Self(rows)
    }

    /// It keeps only the latest.
    pub(crate) fn add(&mut self, rows: &[f32], width: usize) {
        self.0.extend_from_slice(rows);
        let surplus = self.0.len().saturating_sub(MOST_DONORS * width);
        self.0.drain(..surplus);
    }

    /// `None` before the first batch.
    pub(crate) fn choice<P: Primitives>(
        &self,
        machine: &Machine<P>,
        noise: Noise,
    ) -> Option<Choice<'_>> {
        if self.0.is_empty() {
            return None;
        }
        let hidden = machine.sample_hidden(&machine.load_values(self.0.clone()), noise);
        Some(Choice {
            rows: &self.0,
            densities: machine.visible.densities(machine.down(&hidden)),
        })
    }

    pub(crate) fn save(&self, state: &mut State) {
        if !self.0.is_empty() {
            state.put_array("donors", &[self.0.len()], &self.0);
        }
    }

    pub(crate) fn restore(&mut self, state: &State, width: usize) -> Result<()> {
        self.0 = state.array("donors").unwrap_or_default();
        match self.0.len().is_multiple_of(width) {
            true => Ok(()),
            false => Err(unfit("donors")),
        }
    }
}

/// The donors, each with the density of every unit given its hidden states.
pub(crate) struct Choice<'a> {
    rows: &'a [f32],
    densities: Vec<Density>,
}

impl<'a> Choice<'a> {
    /// The donor that a `uniform` number picks for a row.
    pub(crate) fn draw(&self, given: PartialRow<'_>, uniform: f32) -> &[f32] {
        self.draws(given, &[uniform])[0]
    }

    /// One for each of the `uniforms`.
    pub(crate) fn draws(&self, given: PartialRow<'_>, uniforms: &[f32]) -> Vec<&'a [f32]> {
        let width = given.width();
        let log_weight = |densities: &[Density]| -> f32 {
            let units = zip(densities, given.cells());
            units
                .filter_map(|(density, cell)| Some(density.log_weight(cell?)))
                .sum()
        };
        let logs = Vec::from_iter(self.densities.chunks(width).map(log_weight));
        let highest = logs.iter().copied().fold(f32::MIN, f32::max);
        let weights = Vec::from_iter(logs.iter().map(|log| (log - highest).exp()));
        let total: f32 = weights.iter().sum();
        let pick = |uniform: &f32| {
            let mut left = uniform * total;
            let chosen = weights.iter().position(|weight| {
                left -= weight;
                left < 0.0
            });
            &self.rows[chosen.unwrap_or(0) * width..][..width]
        };
        uniforms.iter().map(pick).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::batch::PartialRows;
    use crate::primitives::Portable;
    use crate::tensors::tensor;
    use crate::testing::{Exact, Plain, assert_close, default_device};
    use crate::{Units, VisibleLayer};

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
            let given = PartialRows::of_cells([Some(known), None].into_iter(), 2);
            let given = given.rows().next().unwrap();
            let drawn = |index: u16| choice.draw(given, f32::from(index) / 1000.0)[1];
            let found = (0..1000).map(drawn).sum::<f32>() / 1000.0;
            assert_close(
                &[found],
                &[likelihood_ratio / (likelihood_ratio + 2.0)],
                0.002,
            );
        }
    }
}
