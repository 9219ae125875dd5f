//! A draw in each gap of a batch.

use std::collections::HashMap;
use std::iter::zip;

use burn::Tensor;

use super::donors::Donors;
use super::recall::Recall;
use crate::examples::{tensor, values, with_means};
use crate::model::Machine;
use crate::primitives::Primitives;
use crate::random::Stream;
use crate::sampling::Clamp;
use crate::{BaseRates, Examples, Generator, Result, State};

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
        self.generator.save("generator", state);
    }

    pub(crate) fn restore(&mut self, state: &State) -> Result<()> {
        let mut draws = state.array("draws")?.into_iter();
        let counts = state.array("counts")?.into_iter().enumerate();
        self.draws = (counts.filter(|(_, count)| *count > 0.0))
            .map(|(row, count)| (row, draws.by_ref().take(count as usize).collect()))
            .collect();
        self.recall.restore(&state.part("recall"))?;
        self.donors.restore(state, self.means.len())?;
        self.generator.restore("generator", state)
    }

    /// [`Machine::load_rows`], with a draw in each gap. `rows` numbers the batch's rows, unless they
    /// are of a stream, and so many `steps` came before it.
    pub(crate) fn load<P: Primitives>(
        &mut self,
        machine: &Machine<P>,
        batch: Tensor<2>,
        rows: &[usize],
        steps: u64,
    ) -> P::Matrix {
        let machine = &machine.mask_averaged();
        let given = values(batch);
        match self.keeps_draws && !rows.is_empty() {
            true => self.fill_numbered(machine, &given, rows),
            false => self.fill_streamed(machine, &given, steps),
        }
    }

    fn fill_numbered<P: Primitives>(
        &mut self,
        machine: &Machine<P>,
        given: &[f32],
        rows: &[usize],
    ) -> P::Matrix {
        let width = self.means.len();
        let mut start = with_means(given, &self.means);
        for (row, (start, given)) in zip(rows, zip(start.chunks_mut(width), given.chunks(width))) {
            if let Some(draw) = self.draws.get(row) {
                put_in_gaps(start, given, draw);
            }
        }
        let filled = self.walk(machine, start, given, STEPS);
        if has_gap(given) {
            let drawn = values(machine.unload_rows(filled.clone()));
            for (&row, (drawn, given)) in zip(rows, zip(drawn.chunks(width), given.chunks(width))) {
                if has_gap(given) {
                    self.draws.insert(row, draw_of(drawn, given));
                }
            }
        }
        filled
    }

    fn fill_streamed<P: Primitives>(
        &mut self,
        machine: &Machine<P>,
        given: &[f32],
        steps: u64,
    ) -> P::Matrix {
        let width = self.means.len();
        let mut start = with_means(given, &self.means);
        let mut newcomers = Vec::new();
        self.recall.advance_to(steps);
        let rows = zip(start.chunks_mut(width), given.chunks(width));
        for (start, given) in rows.filter(|(_, given)| has_gap(given)) {
            match self.recall.take(given) {
                Some(draw) => put_in_gaps(start, given, &draw),
                None => newcomers.push((start, given)),
            }
        }
        let mut gibbs_steps = STEPS;
        if !newcomers.is_empty() {
            gibbs_steps = FIRST_STEPS;
            if let Some(choice) = self.donors.choice(machine, self.generator.noise()) {
                let uniforms = self.generator.noise().uniforms([1, newcomers.len()]);
                for ((start, given), uniform) in zip(newcomers, uniforms) {
                    put_in_gaps(start, given, &draw_of(choice.draw(given, uniform), given));
                }
            }
        }
        let filled = self.walk(machine, start, given, gibbs_steps);
        let drawn = values(machine.unload_rows(filled.clone()));
        let rows = zip(drawn.chunks(width), given.chunks(width));
        for (drawn, given) in rows.filter(|(_, given)| self.keeps_draws && has_gap(given)) {
            self.recall.keep(given, draw_of(drawn, given));
        }
        self.donors.add(&drawn, width);
        filled
    }

    /// Gibbs steps from `start`, with the `given` values held.
    fn walk<P: Primitives>(
        &mut self,
        machine: &Machine<P>,
        start: Vec<f32>,
        given: &[f32],
        steps: usize,
    ) -> P::Matrix {
        let ops = &machine.ops;
        let width = self.means.len();
        let start = machine.load_rows(tensor(start, [given.len() / width, width], ops.device()));
        if !has_gap(given) {
            return start;
        }
        let clamp = Clamp::new(machine, given);
        (0..steps).fold(start, |rows, _| {
            clamp.apply(ops, &machine.gibbs(rows, 1, &mut self.generator))
        })
    }
}

fn has_gap(given: &[f32]) -> bool {
    given.iter().any(|value| value.is_nan())
}

fn draw_of(row: &[f32], given: &[f32]) -> Box<[f32]> {
    in_gaps(row, given).copied().collect()
}

fn put_in_gaps(row: &mut [f32], given: &[f32], draw: &[f32]) {
    zip(in_gaps(row, given), draw).for_each(|(value, drawn)| *value = *drawn);
}

/// The items of a `row` where `given` has a gap.
fn in_gaps<T>(row: impl IntoIterator<Item = T>, given: &[f32]) -> impl Iterator<Item = T> {
    zip(row, given).filter_map(|(item, given)| given.is_nan().then_some(item))
}
