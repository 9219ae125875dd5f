//! Jumps between the modes of a model with binary hidden units.
//!
//! Units that each stand for a cluster also make modes where there is no data, when several are on at
//! once. No chain can walk to those, so training would never learn that they have grown heavy. They are
//! looked for by flipping strong units of known states, and settling by mean field. Each outcome is a
//! product distribution over the hidden units, and their mixture is a Metropolis–Hastings proposal.

use std::iter::zip;

use burn_rbm_kernels::Noise;

use super::population::places;
use crate::Generator;
use crate::machine::Machine;
use crate::primitives::Primitives;
use crate::tensors::{log_sum_exp, tensor, values, with_values};

pub(super) const SEEDS: usize = 256;

/// A seed gets from none to so many flips.
const MOST_FLIPS: usize = 3;
const SETTLING_STEPS: usize = 3;
const ROUNDS: u64 = 2;

pub(super) struct Jumps<'a, P: Primitives> {
    machine: &'a Machine<P>,
    /// For each outcome, the hidden units' logits.
    logits: P::Matrix,
    /// The log of each one's share of the mixture.
    log_shares: Vec<f64>,
    /// The same, less the log of what its product sums to.
    offsets: Vec<f32>,
}

impl<'a, P: Primitives> Jumps<'a, P> {
    /// Looks for modes around some `visible` states. `None` unless the hidden units are binary.
    pub(super) fn around(
        machine: &'a Machine<P>,
        visible: &P::Matrix,
        generator: &mut Generator,
    ) -> Option<Self> {
        let Machine { ops, hidden, .. } = machine;
        if !hidden.is_binary() {
            return None;
        }
        let mut means = flipped(machine, &machine.hidden_means(visible), generator);
        let mut inputs = machine.up(&machine.visible_means(&means));
        for _ in 1..SETTLING_STEPS {
            means = hidden.means(inputs);
            inputs = machine.up(&machine.visible_means(&means));
        }
        means = hidden.means(inputs.clone());
        let log_sums = hidden.log_partition(&inputs);
        // The mean-field bound on the log of the mode's weight.
        let bounds = log_sums.clone() - ops.row_dots(&means, &inputs)
            + machine.visible.log_partition(&machine.down(&means));
        let bounds = Vec::from_iter(values(bounds).into_iter().map(f64::from));
        let total = log_sum_exp(&bounds);
        let log_shares = Vec::from_iter(bounds.iter().map(|bound| bound - total));
        Some(Self {
            machine,
            logits: ops.add_bias(inputs, &hidden.bias),
            offsets: zip(&log_shares, values(log_sums))
                .map(|(&share, sum)| share as f32 - sum)
                .collect(),
            log_shares,
        })
    }

    /// The `hidden` states after a few proposals. The `noise` starts at their first row.
    pub(super) fn apply(&self, mut hidden: P::Matrix, noise: Noise) -> P::Matrix {
        let ops = &self.machine.ops;
        let [count, width] = ops.dims(&hidden);
        let mut ratios = self.log_ratios(&hidden);
        let ends = Vec::from_iter(self.log_shares.iter().scan(0.0, |sum, log| {
            *sum += log.exp();
            Some(*sum as f32)
        }));
        for round in 0..ROUNDS {
            let [picks, draws, verdicts] =
                [0, 1, 2].map(|purpose| noise.child(round).child(purpose));
            let pick = |uniform| {
                ends.partition_point(|&end| end <= uniform)
                    .min(ends.len() - 1)
            };
            let outcomes = Vec::from_iter(picks.one_a_row(count).into_iter().map(pick));
            let proposed = ops.draw(
                ops.select(&self.logits, &outcomes),
                1.0,
                &ops.zeros([1, width]),
                draws,
            );
            let news = zip(self.log_ratios(&proposed), verdicts.one_a_row(count));
            let taken = Vec::from_iter(zip(&mut ratios, news).map(|(ratio, (new, uniform))| {
                let is_taken = f64::from(uniform) < (new - *ratio).exp();
                if is_taken {
                    *ratio = new;
                }
                is_taken
            }));
            hidden = ops.choose_rows(&hidden, &proposed, &taken);
        }
        hidden
    }

    /// For each `hidden` state, the log of the model's weight over the proposal's probability.
    fn log_ratios(&self, hidden: &P::Matrix) -> Vec<f64> {
        let machine = self.machine;
        let ops = &machine.ops;
        let weights =
            machine.visible.log_partition(&machine.down(hidden)) - machine.hidden.energy(hidden);
        let ratio = |(weight, dots): (f32, &[f32])| {
            let logs = zip(dots, &self.offsets).map(|(dot, offset)| dot + offset);
            let highest = logs.clone().fold(f32::MIN, f32::max);
            let sum: f32 = logs.map(|log| (log - highest).exp()).sum();
            f64::from(weight) - f64::from(highest + sum.ln())
        };
        with_values(ops.unload(&ops.down(hidden, &self.logits)), |dots| {
            zip(values(weights), dots.chunks(self.offsets.len()))
                .map(ratio)
                .collect()
        })
    }
}

/// The hidden `means`, with a few units of each row flipped. Units are chosen by their squared strength.
fn flipped<P: Primitives>(
    machine: &Machine<P>,
    means: &P::Matrix,
    generator: &mut Generator,
) -> P::Matrix {
    let ops = &machine.ops;
    let [rows, width] = ops.dims(means);
    let strengths = values(ops.unload(&ops.absolute_sums(&machine.weight)));
    let logs = Vec::from_iter(
        strengths
            .iter()
            .map(|&strength| 2.0 * f64::from(strength.max(1e-9)).ln()),
    );
    let units = places(&logs, rows * MOST_FLIPS, generator.noise());
    let order = generator.permutation(units.len());
    let mut means = values(ops.unload(means));
    for (index, (row, order)) in zip(means.chunks_mut(width), order.chunks(MOST_FLIPS)).enumerate()
    {
        for &place in &order[..index % (MOST_FLIPS + 1)] {
            row[units[place]] = 1.0 - row[units[place]];
        }
    }
    ops.load(tensor(means, [rows, width], ops.device()))
}

impl<M: Clone> super::Population<M> {
    /// Lets samples of the `machine` jump to any modes near them. It leaves their weights right.
    pub(super) fn jump<P: Primitives<Matrix = M>>(
        &mut self,
        machine: &Machine<P>,
        generator: &mut Generator,
    ) {
        let seeds = machine
            .visible
            .encode(self.draw(&machine.ops, SEEDS, generator.noise()));
        if let Some(jumps) = Jumps::around(machine, &seeds, generator) {
            let hidden = machine.sample_hidden(
                &machine.visible.encode(self.rows.clone()),
                generator.noise(),
            );
            let hidden = jumps.apply(hidden, generator.noise());
            self.rows = machine
                .visible
                .decode(machine.sample_visible(&hidden, generator.noise()));
        }
    }
}
