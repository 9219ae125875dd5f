//! Annealed importance sampling (Salakhutdinov and Murray 2008), and its reverse (Burda, Grosse
//! and Salakhutdinov 2015).
//!
//! Either way along the [`Bridge`], a chain's estimate of `ln Z` is the base's plus the rises of
//! `ln f` from each temperature to the next.

use burn::Tensor;
use burn::tensor::Device;

use super::statistics::mean;
use super::temperatures::{STRETCHES, Temperatures};
use crate::batch::{PartialRows, choose_rows, fetch};
use crate::machine::{Machine, Sweeper};
use crate::primitives::Primitives;
use crate::random::Stream;
use crate::sampling::{Bridge, Clamp};
use crate::tensors::values;
use crate::{BaseRates, Examples, Generator, Result};

/// The rises are read from the device, and added up in `f64`, this many steps at a time.
const STEPS_PER_READ: usize = 64;

/// The trial runs that space the schedule are this many times shorter than it.
const TRIALS: [usize; 2] = [20, 10];

/// A random row for each reverse chain to start at. Rows repeat only if they are too few, or heavy.
pub(crate) fn start_rows(
    data: &dyn Examples,
    chains: usize,
    seed: u64,
    device: &Device,
) -> Result<Tensor<2>> {
    let order = choose_rows(data, chains, Generator::stream(seed, Stream::Rows))?;
    let rows: Vec<usize> = order.into_iter().cycle().take(chains).collect();
    fetch(data, &rows, device)
}

pub(crate) struct Path<'a, P: Primitives> {
    machine: &'a Machine<P>,
    bridge: Bridge<'a, P>,
    betas: Temperatures,
}

/// Each chain's rise of `ln f` over each stretch of the schedule.
struct Rises {
    base_log_z: f64,
    stretches: [Vec<f64>; STRETCHES],
}

impl Rises {
    /// Each chain's estimate of `ln Z`.
    fn log_zs(&self) -> Vec<f64> {
        let total = |chain| {
            self.stretches
                .iter()
                .map(|rises: &Vec<f64>| rises[chain])
                .sum::<f64>()
        };
        (0..self.stretches[0].len())
            .map(|chain| self.base_log_z + total(chain))
            .collect()
    }

    fn variance(&self, stretch: usize) -> f64 {
        mean(&self.stretches[stretch]).error.powi(2)
    }
}

impl<'a, P: Primitives> Path<'a, P> {
    pub(crate) fn new(
        machine: &'a Machine<P>,
        rates: Option<&BaseRates>,
        temperatures: usize,
    ) -> Self {
        Self {
            machine,
            bridge: Bridge::new(machine, rates),
            betas: Temperatures::even(temperatures),
        }
    }

    /// Spaces the schedule, and runs a chain each way for each row of `start`. It gives the forward
    /// and the reverse chains' estimates of `ln Z`.
    pub(crate) fn both_ways(
        mut self,
        start: &P::Matrix,
        generator: &mut Generator,
        progress: &mut dyn FnMut(f64),
    ) -> [Vec<f64>; 2] {
        let chains = self.machine.ops.dims(start)[0];
        let mut report = |from: f64, to: f64, done: f64| progress(from + done * (to - from));
        self.space(start, generator, &mut |done| report(0.0, 0.14, done));
        let forward = self.forward(chains, generator, &mut |done| report(0.14, 0.57, done));
        let reverse = self.reverse(start, generator, &mut |done| report(0.57, 1.0, done));
        [forward.log_zs(), reverse.log_zs()]
    }

    /// Runs a forward chain for each of the `rows`, with its known values held. It gives the chains'
    /// last states, and their estimates of `ln Z` less the known values' `ln p` under the base.
    pub(super) fn held(
        &self,
        rows: &PartialRows,
        generator: &mut Generator,
    ) -> (Vec<f64>, P::Matrix) {
        let ops = &self.machine.ops;
        let [chains, _] = rows.dims();
        let clamp = Clamp::new(self.machine, rows);
        let mut visible = clamp.apply(ops, &self.bridge.draw_base(chains, generator.noise()));
        let mut sweeper = self.bridge.sweeper();
        let rises = (1..=self.betas.steps()).map(|step| {
            let projection = sweeper.up(&visible);
            let rise = self.rise(&visible, &projection, step);
            visible = clamp.apply(
                ops,
                &self.transition(&mut sweeper, projection, step, generator),
            );
            (step, rise)
        });
        let log_zs = self.add_up(chains, rises, &mut |_| {}).log_zs();
        (log_zs, visible)
    }

    /// Moves the temperatures to where trial runs in both directions find them needed. The trials
    /// then count for nothing, so the estimates stay unbiased.
    fn space(
        &mut self,
        start: &P::Matrix,
        generator: &mut Generator,
        progress: &mut dyn FnMut(f64),
    ) {
        let steps = self.betas.steps();
        let chains = self.machine.ops.dims(start)[0];
        for (trial, share) in TRIALS.into_iter().enumerate() {
            let trial_steps = steps / share / STRETCHES * STRETCHES;
            if trial_steps == 0 {
                continue;
            }
            self.betas = self.betas.clone().with_steps(trial_steps);
            let mut part = |part: usize, done: f64| {
                progress(((2 * trial + part) as f64 + done) / (2 * TRIALS.len()) as f64)
            };
            let forward = self.forward(chains, generator, &mut |done| part(0, done));
            let reverse = self.reverse(start, generator, &mut |done| part(1, done));
            let variances = std::array::from_fn(|stretch| {
                forward.variance(stretch) + reverse.variance(stretch)
            });
            self.betas = self.betas.respaced(variances).with_steps(steps);
        }
    }

    /// From the base rates up. The mean of the exponentials of the chains' estimates is unbiased.
    fn forward(
        &self,
        chains: usize,
        generator: &mut Generator,
        progress: &mut dyn FnMut(f64),
    ) -> Rises {
        let mut visible = self.bridge.draw_base(chains, generator.noise());
        let mut sweeper = self.bridge.sweeper();
        let rises = (1..=self.betas.steps()).map(|step| {
            let projection = sweeper.up(&visible);
            let rise = self.rise(&visible, &projection, step);
            visible = self.transition(&mut sweeper, projection, step, generator);
            (step, rise)
        });
        self.add_up(chains, rises, progress)
    }

    /// From each row of `start` down. The row's `−F` less its chain's estimate is a stochastic
    /// lower bound on its log-probability under the forward process.
    fn reverse(
        &self,
        start: &P::Matrix,
        generator: &mut Generator,
        progress: &mut dyn FnMut(f64),
    ) -> Rises {
        let mut sweeper = self.bridge.sweeper();
        let mut last = Some(sweeper.up(start));
        let rises = (1..=self.betas.steps()).rev().map_while(|step| {
            let visible = self.transition(&mut sweeper, last.take()?, step, generator);
            let projection = last.insert(sweeper.up(&visible));
            Some((step, self.rise(&visible, projection, step)))
        });
        self.add_up(self.machine.ops.dims(start)[0], rises, progress)
    }

    /// `ln f` at temperature `step` less `ln f` at the one before.
    fn rise(&self, visible: &P::Matrix, projection: &P::Matrix, step: usize) -> Tensor<1> {
        let betas = [step - 1, step].map(|step| self.betas.beta(step));
        self.bridge.rise(visible, projection, betas)
    }

    /// One Gibbs step at temperature `step`, from the visible states with this `projection`.
    fn transition(
        &self,
        sweeper: &mut Sweeper<P>,
        projection: P::Matrix,
        step: usize,
        generator: &mut Generator,
    ) -> P::Matrix {
        let bridge = &self.bridge;
        let beta = self.betas.beta(step);
        let hidden = bridge.draw_hidden(projection, beta, generator.noise());
        bridge.draw_visible(sweeper.down(&hidden), beta, generator.noise())
    }

    fn add_up(
        &self,
        chains: usize,
        mut rises: impl Iterator<Item = (usize, Tensor<1>)>,
        progress: &mut dyn FnMut(f64),
    ) -> Rises {
        let mut stretches = std::array::from_fn(|_| vec![0.0; chains]);
        let total = self.betas.steps();
        for done in (0..total).step_by(STEPS_PER_READ) {
            let (steps, block): (Vec<_>, _) = rises.by_ref().take(STEPS_PER_READ).unzip();
            for (step, rises) in steps
                .into_iter()
                .zip(values(Tensor::cat(block, 0)).chunks_exact(chains))
            {
                for (sum, &rise) in stretches[self.betas.stretch(step)].iter_mut().zip(rises) {
                    *sum += f64::from(rise);
                }
            }
            progress(((done + STEPS_PER_READ) as f64 / total as f64).min(1.0));
        }
        Rises {
            base_log_z: self.bridge.base_log_z(),
            stretches,
        }
    }
}
