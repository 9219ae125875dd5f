//! A `ln Z` that is cheap enough to find after every epoch.

use burn::Tensor;

use super::annealing::{Path, start_rows};
use super::enumeration::{Cost, exact_log_z};
use super::statistics::{log_mean_exp, mean};
use crate::machine::Machine;
use crate::primitives::Primitives;
use crate::random::Stream;
use crate::{BaseRates, Examples, Generator, Rbm, Result};

/// The sum is exact up to 2³⁰ units' inputs: 20 hidden units on MNIST, in about half a second.
const EXACT_WORK_BITS: f64 = 30.0;
const TEMPERATURES: usize = 1280;
const CHAINS: usize = 50;

pub(crate) enum Tracker {
    Exact,
    /// The higher `ln Z`, and so the lower likelihood, of two short annealing runs. The forward one
    /// alone misses the data's modes as they sharpen, and the reverse one alone misses modes that
    /// grow away from the data; either would keep a run going when it should stop.
    Annealed {
        rates: BaseRates,
        start: Box<Tensor<2>>,
        /// Every epoch replays the same numbers.
        generator: Generator,
    },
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
        if Self::is_exact(rbm) {
            return Ok(Self::Exact);
        }
        let device = rbm.device().without_autodiff();
        Ok(Self::Annealed {
            rates: rbm.base_rates(train)?,
            start: Box::new(start_rows(held_out, CHAINS, seed, &device)?),
            generator: Generator::stream(seed, Stream::Annealing),
        })
    }

    pub(crate) fn log_z<P: Primitives>(&self, machine: &Machine<P>) -> f64 {
        let machine = &machine.mask_averaged();
        match self {
            Self::Exact => exact_log_z(machine, &mut |_| {}),
            Self::Annealed {
                rates,
                start,
                generator,
            } => {
                let path = Path::new(machine, rates, TEMPERATURES);
                let start = machine.load_rows(Tensor::clone(start));
                let [forward, reverse] =
                    path.both_ways(&start, &mut generator.clone(), &mut |_| {});
                log_mean_exp(&forward).value.max(mean(&reverse).value)
            }
        }
    }
}
