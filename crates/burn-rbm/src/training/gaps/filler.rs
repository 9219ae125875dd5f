//! A draw in each gap of a batch.

use std::collections::HashMap;
use std::iter::zip;

use super::recall::Recall;
use crate::batch::PartialRows;
use crate::machine::Machine;
use crate::primitives::Primitives;
use crate::random::Stream;
use crate::sampling::{Clamp, Donors};
use crate::state::State;
use crate::team::Share;
use crate::tensors::values;
use crate::{BaseRates, Examples, Generator, Result, Team};

/// The Gibbs steps of a row in each epoch.
const STEPS: usize = 5;

/// The same for a stream's row that has no last draw. Augmented rows never have one.
const FIRST_STEPS: usize = 20;

pub(crate) struct GapFiller {
    means: Vec<f32>,
    /// Data that is read in blocks may be larger than memory, and so may its draws.
    keeps_draws: bool,
    /// The last draw of each numbered row's gaps.
    draws: HashMap<usize, Box<[f32]>>,
    /// These two stand in for the numbers in a stream.
    recall: Recall,
    donors: Donors,
    generator: Generator,
    /// Its ranks share the Gibbs steps, and each keeps all the draws.
    team: Team,
}

impl GapFiller {
    pub(crate) fn new(
        rates: &BaseRates,
        data: &dyn Examples,
        steps_an_epoch: u64,
        seed: u64,
    ) -> Self {
        Self {
            means: rates.means(),
            keeps_draws: data.block_rows().is_none(),
            draws: HashMap::new(),
            recall: Recall::new(steps_an_epoch),
            donors: Donors::default(),
            generator: Generator::stream(seed, Stream::Gaps),
            team: data.team(),
        }
    }

    /// Keeps the draws of all rows end to end, and how many each row has.
    pub(crate) fn save(&self, state: &mut State) {
        let rows = self.draws.keys().max().map_or(0, |last| last + 1);
        let draws = (0..rows).map(|row| self.draws.get(&row).map_or(&[][..], |draws| draws));
        let counts = Vec::from_iter(draws.clone().map(|draws| draws.len() as f32));
        let draws = Vec::from_iter(draws.flatten().copied());
        state.put_array("counts", &[rows], &counts);
        state.put_array("draws", &[draws.len()], &draws);
        state.put_part("recall", |state| self.recall.save(state));
        self.donors.save(state);
        state.put_generator("generator", &self.generator);
    }

    pub(crate) fn restore(&mut self, state: &State) -> Result<()> {
        let mut draws = state.array("draws")?.into_iter();
        let counts = state.array("counts")?.into_iter().enumerate();
        self.draws = (counts.filter(|(_, count)| *count > 0.0))
            .map(|(row, count)| (row, draws.by_ref().take(count as usize).collect()))
            .collect();
        self.recall.restore(&state.part("recall"))?;
        self.donors.restore(state, self.means.len())?;
        state.restore_generator("generator", &mut self.generator)
    }

    /// The rows with each unit's mean in their gaps.
    pub(crate) fn with_means(&self, given: &PartialRows) -> Vec<f32> {
        given.filled(&self.means)
    }

    /// The rows as visible states, with a draw in each gap. So many `steps` came before them.
    pub(crate) fn draw<P: Primitives>(
        &mut self,
        machine: &Machine<P>,
        given: &PartialRows,
        numbers: Option<Vec<usize>>,
        steps: u64,
    ) -> Result<P::Matrix> {
        let machine = &machine.mask_averaged();
        match numbers.filter(|_| self.keeps_draws) {
            Some(numbers) => self.fill_numbered(machine, given, &numbers),
            None => self.fill_streamed(machine, given, steps),
        }
    }

    fn fill_numbered<P: Primitives>(
        &mut self,
        machine: &Machine<P>,
        given: &PartialRows,
        numbers: &[usize],
    ) -> Result<P::Matrix> {
        let width = self.means.len();
        let mut start = self.with_means(given);
        for ((number, row), start) in zip(numbers, given.rows()).zip(start.chunks_mut(width)) {
            if let Some(draw) = self.draws.get(number) {
                row.put_into(start, draw);
            }
        }
        let filled = self.gibbs(machine, start, given, STEPS)?;
        if given.has_gaps() {
            let drawn = values(machine.unload_rows(filled.clone()));
            for ((&number, row), drawn) in zip(numbers, given.rows()).zip(drawn.chunks(width)) {
                if row.has_gaps() {
                    self.draws.insert(number, row.take_from(drawn));
                }
            }
        }
        Ok(filled)
    }

    fn fill_streamed<P: Primitives>(
        &mut self,
        machine: &Machine<P>,
        given: &PartialRows,
        steps: u64,
    ) -> Result<P::Matrix> {
        let width = self.means.len();
        let mut start = self.with_means(given);
        let mut newcomers = Vec::new();
        self.recall.advance_to(steps);
        let rows = zip(given.rows(), start.chunks_mut(width));
        for (row, start) in rows.filter(|(row, _)| row.has_gaps()) {
            match self.recall.take(row) {
                Some(draw) => row.put_into(start, &draw),
                None => newcomers.push((row, start)),
            }
        }
        let mut gibbs_steps = STEPS;
        if !newcomers.is_empty() {
            gibbs_steps = FIRST_STEPS;
            if let Some(choice) = self.donors.choice(machine, self.generator.noise()) {
                let uniforms = self.generator.noise().uniforms([1, newcomers.len()]);
                for ((row, start), uniform) in zip(newcomers, uniforms) {
                    row.put_into(start, &row.take_from(choice.draw(row, uniform)));
                }
            }
        }
        let filled = self.gibbs(machine, start, given, gibbs_steps)?;
        let drawn = values(machine.unload_rows(filled.clone()));
        for (row, drawn) in zip(given.rows(), drawn.chunks(width)) {
            if self.keeps_draws && row.has_gaps() {
                self.recall.keep(row, row.take_from(drawn));
            }
        }
        self.donors.add(&drawn, width);
        Ok(filled)
    }

    /// Steps from `start`, with the `given` values held.
    fn gibbs<P: Primitives>(
        &mut self,
        machine: &Machine<P>,
        start: Vec<f32>,
        given: &PartialRows,
        steps: usize,
    ) -> Result<P::Matrix> {
        let ops = &machine.ops;
        let start = machine.load_values(start);
        if !given.has_gaps() {
            return Ok(start);
        }
        let share = Share::new(&self.team, given.dims()[0]);
        let clamp = Clamp::new(machine, given).map(|matrix| share.cut(ops, &matrix));
        self.generator.start_at(share.rows().start);
        let own = (0..steps).fold(share.cut(ops, &start), |rows, _| {
            clamp.apply(ops, &machine.gibbs(rows, 1, &mut self.generator))
        });
        self.generator.start_at(0);
        share.whole(ops, &own)
    }
}
