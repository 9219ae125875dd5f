//! Training on rows with gaps, by stochastic expectation-maximization.
//!
//! The gradient of the likelihood of what is known is that of whole rows, averaged over the gaps'
//! posterior. So each batch gets a draw from it.

use burn::Tensor;

use crate::examples::{tensor, values, with_means};
use crate::model::Machine;
use crate::primitives::Primitives;
use crate::random::Stream;
use crate::sampling::Clamp;
use crate::{BaseRates, Generator};

/// The Gibbs steps from the columns' means to the draw.
const STEPS: usize = 5;

pub(super) struct GapFiller {
    means: Vec<f32>,
    generator: Generator,
}

impl GapFiller {
    pub(super) fn new(rates: &BaseRates, seed: u64) -> Self {
        Self {
            means: rates.means(),
            generator: Generator::stream(seed, Stream::Gaps),
        }
    }

    /// [`Machine::load_rows`], with a draw in each gap.
    pub(super) fn load<P: Primitives>(
        &mut self,
        machine: &Machine<P>,
        batch: Tensor<2>,
    ) -> P::Matrix {
        let (ops, dims, given) = (&machine.ops, batch.dims(), values(batch));
        let start = machine.load_rows(tensor(with_means(&given, &self.means), dims, ops.device()));
        if !given.iter().any(|value| value.is_nan()) {
            return start;
        }
        let clamp = Clamp::new(machine, &given);
        (0..STEPS).fold(start, |rows, _| {
            clamp.apply(ops, &machine.gibbs(rows, 1, &mut self.generator))
        })
    }
}
