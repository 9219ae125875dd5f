//! Starting the chains of a model that has a ladder, at states that have each cluster in its share.

use std::iter::zip;

use super::Simulator;
use crate::Rbm;
use crate::batch::PartialRows;
use crate::machine::Machine;
use crate::primitives::Primitives;
use crate::sampling::Donors;
use crate::tensors::values;
use crate::trajectory::Climb;

/// Fewer samples than these would not tell the clusters' shares.
const FEWEST_SAMPLES: usize = 256;

/// The samples that rows with known values choose among: so many, or as many as hold so many values.
const MOST_DONORS: usize = 1000;
const DONOR_VALUES: usize = 1 << 17;

impl Simulator<'_> {
    pub(super) fn climbs(&self, rbm: &Rbm) -> bool {
        self.uses_ladder && self.config.temperatures.is_none() && rbm.rungs() > 0
    }

    /// So many samples of `rbm` in a random order and in the data's own units, after so many `steps`.
    /// `progress` hears the share that is done.
    pub(super) fn climb<P: Primitives>(
        &mut self,
        (rbm, machine): (&Rbm, &Machine<P>),
        [count, steps]: [usize; 2],
        progress: impl Fn(&mut dyn FnMut(f64), f64),
    ) -> P::Matrix {
        let ops = &machine.ops;
        let Self {
            generator,
            callback,
            ..
        } = self;
        let climb = Climb::new(&rbm.ladder(), machine, generator);
        let size = [count.max(FEWEST_SAMPLES), steps];
        let samples = climb.samples(size, generator, &mut |done| progress(callback, done));
        let rows = samples.draw(ops, count, generator.noise());
        ops.select(&rows, &generator.permutation(count))
    }

    pub(super) fn donors<P: Primitives>(&mut self, model: (&Rbm, &Machine<P>)) -> Donors {
        let (rbm, machine) = model;
        let count = (DONOR_VALUES / rbm.dims()[0]).clamp(FEWEST_SAMPLES, MOST_DONORS);
        let rows = self.climb(model, [count, self.config.gibbs_steps], |_, _| {});
        Donors::new(values(machine.unload(&rows)))
    }

    /// For each of so many `rounds`, the donors of all the rows. A row's are evenly spaced draws.
    pub(super) fn fitting<'d, P: Primitives>(
        &mut self,
        machine: &Machine<P>,
        donors: &'d Donors,
        given: &PartialRows,
        rounds: usize,
    ) -> Vec<Vec<&'d [f32]>> {
        let Some(choice) = donors.choice(machine, self.noise()) else {
            return Vec::new();
        };
        let mut fitting = vec![Vec::new(); rounds];
        for (row, first) in zip(given.rows(), self.noise().uniforms([given.dims()[0], 1])) {
            let spaced = (0..rounds).map(|round| (round as f32 + first) / rounds as f32);
            for (round, donor) in zip(&mut fitting, choice.draws(row, &Vec::from_iter(spaced))) {
                round.push(donor);
            }
        }
        fitting
    }

    /// Hidden states given each row's known values, and its donor's in the gaps.
    pub(super) fn start_from<P: Primitives>(
        &mut self,
        machine: &Machine<P>,
        given: &PartialRows,
        donors: &[&[f32]],
    ) -> P::Matrix {
        let cells = zip(given.rows(), donors).flat_map(|(row, &donor)| zip(row.cells(), donor));
        let filled = cells
            .map(|(known, &other)| known.unwrap_or(other))
            .collect();
        machine.sample_hidden(&machine.load_values(filled), self.noise())
    }
}
