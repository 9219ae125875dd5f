//! Annealing up and down a whole ladder.

use std::iter::zip;

use super::Population;
use super::crossing::STEPS_A_LEVEL;
use super::population::deviation;
use crate::Generator;
use crate::machine::{Ladder, Machine};
use crate::primitives::Primitives;

/// The trial that shares out the steps has so many chains, and so many levels from rung to rung.
const TRIAL_CHAINS: usize = 64;
const TRIAL_LEVELS: usize = 8;

/// This share of the steps is spread evenly, for what the trial did not see.
const EVEN_SHARE: f64 = 0.2;

pub(crate) struct Climb<P: Primitives> {
    /// The rungs, and last the model.
    machines: Vec<Machine<P>>,
    /// The share of the steps that goes from each to the next.
    shares: Vec<f64>,
}

impl<P: Primitives> Climb<P> {
    /// Each stretch gets steps in proportion to the deviation that it adds to the weights in a trial.
    pub(crate) fn new(ladder: &Ladder, top: &Machine<P>, generator: &mut Generator) -> Self {
        let mut machines = ladder.machines(top);
        machines.push(top.clone());
        // Whatever a file gives as the first rung, its foot can be drawn from.
        machines.insert(0, machines[0].foot());
        let mut trial = machines[0].draw_foot(TRIAL_CHAINS, generator);
        let deviations = Vec::from_iter(machines.array_windows().map(|[from, to]| {
            trial.log_weights.fill(0.0);
            trial.cross([from, to], TRIAL_LEVELS, generator, &mut || {});
            deviation(&trial.log_weights)
        }));
        let total: f64 = deviations.iter().sum();
        let even = (deviations.len() as f64).recip();
        let share = |deviation| match total.is_normal() {
            true => EVEN_SHARE * even + (1.0 - EVEN_SHARE) * deviation / total,
            false => even,
        };
        Self {
            shares: deviations.iter().copied().map(share).collect(),
            machines,
        }
    }

    /// So many samples of the model, after about so many Gibbs `steps`.
    ///
    /// They are evened out at the rungs alone. Between two, the clusters may have any shares.
    pub(crate) fn samples(
        &self,
        [count, steps]: [usize; 2],
        generator: &mut Generator,
        progress: &mut dyn FnMut(f64),
    ) -> Population<P::Matrix> {
        let mut population = self.machines[0].draw_foot(count, generator);
        let mut report = self.reporter(steps, progress);
        for ([from, to], levels) in self.stretches(steps) {
            population = population.evened(&from.ops, generator.noise());
            population.cross([from, to], levels, generator, &mut report);
            population.jump(to, generator);
        }
        population
    }

    /// Runs a chain each way for each row of `start`, which are visible states. It gives the forward and
    /// the reverse chains' estimates of `ln Z`.
    pub(crate) fn both_ways(
        &self,
        start: &P::Matrix,
        steps: usize,
        generator: &mut Generator,
        progress: &mut dyn FnMut(f64),
    ) -> [Vec<f64>; 2] {
        let [foot, top] = [0, self.shares.len()].map(|rung| &self.machines[rung]);
        let [chains, _] = top.ops.dims(start);
        let mut forward = foot.draw_foot(chains, generator);
        let of_foot = forward.log_z();
        let mut reverse = Population {
            rows: top
                .visible
                .decode(top.gibbs(start.clone(), STEPS_A_LEVEL, generator)),
            log_weights: vec![0.0; chains],
        };
        let mut halved = |done| progress(done / 2.0);
        let mut report = self.reporter(steps, &mut halved);
        for ([from, to], levels) in self.stretches(steps) {
            forward.cross([from, to], levels, generator, &mut report);
            forward.jump(to, generator);
        }
        for ([from, to], levels) in self.stretches(steps).rev() {
            reverse.jump(to, generator);
            reverse.cross([to, from], levels, generator, &mut report);
        }
        let reverse = reverse.log_weights.iter().map(|fall| of_foot - fall);
        [forward.log_weights, reverse.collect()]
    }

    /// Each pair of neighbours, with the levels between them.
    fn stretches(
        &self,
        steps: usize,
    ) -> impl DoubleEndedIterator<Item = (&[Machine<P>; 2], usize)> {
        let levels = move |share: &f64| {
            (share * steps as f64 / STEPS_A_LEVEL as f64)
                .ceil()
                .max(1.0) as usize
        };
        zip(
            self.machines.array_windows(),
            self.shares.iter().map(levels),
        )
    }

    /// What to call after each level, for `progress` to hear the share of one climb that is done.
    fn reporter<'a>(
        &self,
        steps: usize,
        progress: &'a mut dyn FnMut(f64),
    ) -> impl FnMut() + use<'a, P> {
        let total: usize = self.stretches(steps).map(|(_, levels)| levels).sum();
        let mut done = 0.0;
        move || {
            done += 1.0;
            progress(done / total as f64);
        }
    }
}
