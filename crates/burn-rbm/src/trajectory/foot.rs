//! The lowest rung of a ladder: a model whose weights reach so few hidden units that their states can
//! be listed. It has an exact `Z` and exact samples, however far apart its clusters are.

use burn::Tensor;

use super::Population;
use super::population::places;
use crate::Generator;
use crate::machine::Machine;
use crate::primitives::Primitives;
use crate::tensors::{log_sum_exp, tensor, total, values};

pub(crate) const MOST_FOOT_UNITS: usize = 12;

/// The listed states hold no more values than these in either layer.
const MOST_VALUES: usize = 1 << 24;

/// A unit whose weights sum to less in absolute value parts no clusters.
const LEAST_STRENGTH: f32 = 0.05;

/// Every state of the `units` of a binary layer of this `width`, with the others off.
pub(crate) fn binary_states(units: &[usize], width: usize) -> Vec<f32> {
    let mut states = vec![0.0; width << units.len()];
    for (index, state) in states.chunks_exact_mut(width).enumerate() {
        for (bit, &unit) in units.iter().enumerate() {
            state[unit] = (index >> bit & 1) as f32;
        }
    }
    states
}

impl<P: Primitives> Machine<P> {
    /// The same model with the weights of its strongest binary hidden units alone. The visible biases
    /// take over what the others send when they have no input.
    pub(super) fn foot(&self) -> Self {
        let ops = &self.ops;
        let [_, hidden] = self.dims();
        let mut mask = vec![0.0; hidden];
        for unit in self.strongest_units() {
            mask[unit] = 1.0;
        }
        let mask: Tensor<2> = tensor(mask, [1, hidden], ops.device());
        let idle_means = self.hidden.means(ops.zeros([1, hidden]));
        let sent = self.down(&ops.multiply(&idle_means, &ops.load(1.0 - mask.clone())));
        let mut foot = self.clone();
        foot.weight = ops.multiply(&self.weight, &ops.load(mask));
        foot.visible.bias = ops.add_scaled(sent, &self.visible.bias, 1.0);
        foot
    }

    /// So many exact samples of a [`foot`](Self::foot), in the order of their hidden states. Each state
    /// has its share of them to within one.
    pub(super) fn draw_foot(
        &self,
        count: usize,
        generator: &mut Generator,
    ) -> Population<P::Matrix> {
        let ops = &self.ops;
        let [_, hidden] = self.dims();
        let units = self.strongest_units();
        let states = ops.load(tensor(
            binary_states(&units, hidden),
            [1 << units.len(), hidden],
            ops.device(),
        ));
        let logs = self.visible.log_partition(&self.down(&states))
            + ops.row_dots(&states, &self.hidden.bias);
        let logs = Vec::from_iter(values(logs).into_iter().map(f64::from));

        let biases = values(ops.unload(&self.hidden.bias));
        let of_listed: f64 = units
            .iter()
            .map(|&unit| log_sum_exp(&[0.0, biases[unit].into()]))
            .sum();
        let of_others = total(self.hidden.log_partition(&ops.zeros([1, hidden]))) - of_listed;
        let log_z = log_sum_exp(&logs) + of_others - self.visible.offset().map_or(0.0, total);

        let chosen = ops.select(&states, &places(&logs, count, generator.noise()));
        Population {
            rows: self
                .visible
                .decode(self.sample_visible(&chosen, generator.noise())),
            log_weights: vec![log_z; count],
        }
    }

    fn strongest_units(&self) -> Vec<usize> {
        if !self.hidden.is_binary() {
            return Vec::new();
        }
        let [visible, hidden] = self.dims();
        let strengths = values(self.ops.unload(&self.ops.absolute_sums(&self.weight)));
        let least = LEAST_STRENGTH * visible as f32;
        let mut units = Vec::from_iter((0..hidden).filter(|&unit| strengths[unit] >= least));
        units.sort_by(|&own, &other| strengths[other].total_cmp(&strengths[own]));
        let room = (MOST_VALUES / visible.max(hidden)).max(1).ilog2() as usize;
        units.truncate(room.min(MOST_FOOT_UNITS));
        units
    }
}
