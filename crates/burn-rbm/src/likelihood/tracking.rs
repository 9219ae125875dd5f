//! A `ln Z` that is cheap enough to find after every epoch.

use burn::Tensor;

use super::annealing::{Path, start_rows};
use super::enumeration::{Cost, exact_log_z};
use super::held::{Budget, Held, rows_with_gaps};
use super::statistics::{log_mean_exp, mean};
use crate::machine::Machine;
use crate::primitives::Primitives;
use crate::random::Stream;
use crate::{BaseRates, Examples, Generator, Rbm, Result};

/// The sum is exact up to 2³⁰ units' inputs: 20 hidden units on MNIST, in about half a second.
const EXACT_WORK_BITS: f64 = 30.0;
const TEMPERATURES: usize = 1280;
const CHAINS: usize = 50;

/// For the rows with gaps in one data set: about half of what `ln Z` may cost.
const GAPS: Budget = Budget {
    work: (1 << 29) as f64,
    steps: TEMPERATURES * CHAINS,
};

pub(crate) struct Tracker {
    /// Where annealing starts. An exact `ln Z` and whole rows need none.
    rates: Option<BaseRates>,
    /// The rows that the reverse chains start at, unless `ln Z` is exact.
    start: Option<Tensor<2>>,
    start_has_gaps: bool,
    /// Every epoch replays the same numbers.
    generator: Generator,
}

impl Tracker {
    pub(crate) fn is_exact(rbm: &Rbm) -> bool {
        Cost::new(rbm.visible_layer(), &rbm.hidden_layer()).work_bits <= EXACT_WORK_BITS
    }

    /// Annealing runs between the rates of `train` and some rows of `held_out`.
    pub(crate) fn new(
        rbm: &Rbm,
        train: &dyn Examples,
        held_out: &dyn Examples,
        seed: u64,
    ) -> Result<Self> {
        let device = rbm.device().without_autodiff();
        let anneals = !Self::is_exact(rbm);
        let needs_rates = anneals || train.has_gaps() || held_out.has_gaps();
        let start = anneals.then(|| start_rows(held_out, CHAINS, seed, &device));
        Ok(Self {
            rates: needs_rates.then(|| rbm.base_rates(train)).transpose()?,
            start: start.transpose()?,
            start_has_gaps: held_out.has_gaps(),
            generator: Generator::stream(seed, Stream::Annealing),
        })
    }

    /// It is exact, or else the higher `ln Z`, and so the lower likelihood, of two short annealing
    /// runs. The forward one alone misses the data's modes as they sharpen, and the reverse one alone
    /// misses modes that grow away from the data; either would keep a run going when it should stop.
    pub(crate) fn log_z<P: Primitives>(&self, machine: &Machine<P>) -> f64 {
        let machine = &mut machine.mask_averaged();
        // A step may have left it a little beyond its limit.
        machine.confine();
        let Some(mut start) = self.start.clone() else {
            return exact_log_z(machine, &mut |_| {});
        };
        let rates = self.rates.as_ref();
        let generator = &mut self.generator.clone();
        if self.start_has_gaps {
            start = Held::new(machine, rates, GAPS, CHAINS).completed(start, generator);
        }
        let path = Path::new(machine, rates, TEMPERATURES);
        let [forward, reverse] = path.both_ways(&machine.load_rows(start), generator, &mut |_| {});
        log_mean_exp(&forward).value.max(mean(&reverse).value)
    }

    /// The mean over `data`, with its gaps summed out.
    pub(crate) fn free_energy_with_gaps<P: Primitives>(
        &self,
        machine: &Machine<P>,
        data: &dyn Examples,
    ) -> Result<f64> {
        let rows = rows_with_gaps(data, machine.ops.device())?;
        let held = Held::new(machine, self.rates.as_ref(), GAPS, rows);
        let generator = &mut self.generator.clone();
        Ok(held.mean_free_energy(data, generator, &mut |_| {})?.0)
    }
}
