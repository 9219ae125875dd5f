//! Training on rows with gaps, by stochastic expectation-maximization.
//!
//! The gradient of the likelihood of what is known is that of whole rows, averaged over the gaps'
//! posterior. So each batch gets a draw from it. A row's chain goes on from its last draw: chains
//! that always start at the means teach the model to stay there.

use std::collections::HashMap;
use std::iter::zip;

use burn::Tensor;

use crate::examples::{tensor, values, with_means};
use crate::model::Machine;
use crate::primitives::Primitives;
use crate::random::Stream;
use crate::sampling::Clamp;
use crate::{BaseRates, Generator, Result, State};

/// The Gibbs steps of a row in each epoch.
const STEPS: usize = 5;

/// The same in a stream, whose rows cannot be told apart and so start at the means each time.
const STREAM_STEPS: usize = 20;

pub(super) struct GapFiller {
    means: Vec<f32>,
    /// The last draw of each row's gaps.
    draws: HashMap<usize, Box<[f32]>>,
    generator: Generator,
}

impl GapFiller {
    pub(super) fn new(rates: &BaseRates, seed: u64) -> Self {
        Self {
            means: rates.means(),
            draws: HashMap::new(),
            generator: Generator::stream(seed, Stream::Gaps),
        }
    }

    /// Keeps the draws of all rows end to end, and how many each row has.
    pub(super) fn save(&self, state: &mut State) {
        let rows = self.draws.keys().max().map_or(0, |last| last + 1);
        let draws = (0..rows).map(|row| self.draws.get(&row).map_or(&[][..], |draws| draws));
        let counts = Vec::from_iter(draws.clone().map(|draws| draws.len() as f32));
        let draws = Vec::from_iter(draws.flatten().copied());
        state.put_array("counts", &[rows], &counts);
        state.put_array("draws", &[draws.len()], &draws);
        self.generator.save("generator", state);
    }

    pub(super) fn restore(&mut self, state: &State) -> Result<()> {
        let mut draws = state.array("draws")?.into_iter();
        let counts = state.array("counts")?.into_iter().enumerate();
        self.draws = (counts.filter(|(_, count)| *count > 0.0))
            .map(|(row, count)| (row, draws.by_ref().take(count as usize).collect()))
            .collect();
        self.generator.restore("generator", state)
    }

    /// [`Machine::load_rows`], with a draw in each gap. `rows` numbers the batch's rows, if it can.
    pub(super) fn load<P: Primitives>(
        &mut self,
        machine: &Machine<P>,
        batch: Tensor<2>,
        rows: &[usize],
    ) -> P::Matrix {
        let (ops, dims, given) = (&machine.ops, batch.dims(), values(batch));
        let mut start = with_means(&given, &self.means);
        for (row, (start, given)) in
            zip(rows, zip(start.chunks_mut(dims[1]), given.chunks(dims[1])))
        {
            let draws = self.draws.get(row).into_iter().flatten();
            zip(in_gaps(start, given), draws).for_each(|(value, draw)| *value = *draw);
        }
        let start = machine.load_rows(tensor(start, dims, ops.device()));
        if !given.iter().any(|value| value.is_nan()) {
            return start;
        }
        let machine = &machine.mask_averaged();
        let clamp = Clamp::new(machine, &given);
        let steps = if rows.is_empty() { STREAM_STEPS } else { STEPS };
        let filled = (0..steps).fold(start, |rows, _| {
            clamp.apply(ops, &machine.gibbs(rows, 1, &mut self.generator))
        });
        let drawn = values(machine.unload_rows(filled.clone()));
        for (&row, (drawn, given)) in zip(rows, zip(drawn.chunks(dims[1]), given.chunks(dims[1]))) {
            let draws = Box::from_iter(in_gaps(drawn, given).copied());
            self.draws
                .extend((!draws.is_empty()).then_some((row, draws)));
        }
        filled
    }
}

/// The items of a `row` where `given` has a gap.
fn in_gaps<T>(row: impl IntoIterator<Item = T>, given: &[f32]) -> impl Iterator<Item = T> {
    zip(row, given).filter_map(|(item, given)| given.is_nan().then_some(item))
}
