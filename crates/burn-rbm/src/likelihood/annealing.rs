//! Annealed importance sampling (Salakhutdinov and Murray 2008), and its reverse (Burda, Grosse
//! and Salakhutdinov 2015).
//!
//! At the inverse temperature `β`, with `a` the base rates' biases and the hidden units summed out,
//! `ln f(v) = aᵀv + β·(b − a)ᵀv + Σⱼ softplus(β·(vW + c)ⱼ)`. That is the base-rate model at 0 and
//! the RBM at 1. Either way along, a chain's estimate of `ln Z` is the base's plus the rises of
//! `ln f` from each temperature to the next.

use std::f64::consts::LN_2;

use burn::Tensor;

use crate::examples::values;
use crate::model::Machine;
use crate::primitives::Primitives;
use crate::{BaseRates, Generator};

/// The rises are read from the device, and added up in `f64`, this many steps at a time.
const STEPS_PER_READ: usize = 64;

pub(super) struct Path<'a, P: Primitives> {
    machine: &'a Machine<P>,
    base: P::Matrix,
    /// `b − a`.
    shift: P::Matrix,
    base_log_z: f64,
    temperatures: usize,
}

impl<'a, P: Primitives> Path<'a, P> {
    pub(super) fn new(machine: &'a Machine<P>, rates: &BaseRates, temperatures: usize) -> Self {
        let ops = &machine.ops;
        let base = ops.load(rates.tensor(ops.device()));
        Self {
            shift: ops.add_scaled(machine.parameters.visible_bias.clone(), &base, -1.0),
            base_log_z: rates.log_z() + machine.dims()[1] as f64 * LN_2,
            machine,
            base,
            temperatures,
        }
    }

    /// Each chain's estimate of `ln Z`. The mean of their exponentials is unbiased.
    pub(super) fn forward(
        &self,
        chains: usize,
        generator: &mut Generator,
        progress: &mut dyn FnMut(f64),
    ) -> Vec<f64> {
        let Machine { ops, layer, .. } = self.machine;
        let means = layer.means(ops, ops.zeros([chains, layer.width()]), &self.base);
        let mut visible = layer.draw(ops, &means, generator.noise());
        let rises = (1..=self.temperatures).map(|step| {
            let projection = self.machine.up(&visible);
            let rise = self.rise(&visible, &projection, step);
            visible = self.transition(projection, step, generator);
            rise
        });
        self.add_up(chains, rises, progress)
    }

    /// An estimate of `ln Z` from each row of `start`. The row's `−F` less that estimate is a
    /// stochastic lower bound on its log-probability under the forward process.
    pub(super) fn reverse(
        &self,
        start: &P::Matrix,
        generator: &mut Generator,
        progress: &mut dyn FnMut(f64),
    ) -> Vec<f64> {
        let mut projection = self.machine.up(start);
        let rises = (1..=self.temperatures).rev().map(|step| {
            let visible = self.transition(projection.clone(), step, generator);
            projection = self.machine.up(&visible);
            self.rise(&visible, &projection, step)
        });
        self.add_up(self.machine.ops.dims(start)[0], rises, progress)
    }

    fn beta(&self, step: usize) -> f32 {
        (step as f64 / self.temperatures as f64) as f32
    }

    /// `ln f` at temperature `step` less `ln f` at the one before.
    fn rise(&self, visible: &P::Matrix, projection: &P::Matrix, step: usize) -> Tensor<1> {
        let Machine {
            ops, parameters, ..
        } = self.machine;
        let [from, to] = [step - 1, step].map(|step| self.beta(step));
        ops.row_dots(visible, &self.shift) * (to - from)
            + ops.softplus_gains(projection, &parameters.hidden_bias, [from, to])
    }

    /// One Gibbs step at temperature `step`, from the visible states with this `projection`.
    fn transition(
        &self,
        projection: P::Matrix,
        step: usize,
        generator: &mut Generator,
    ) -> P::Matrix {
        let (
            Machine {
                ops,
                layer,
                parameters,
                ..
            },
            beta,
        ) = (self.machine, self.beta(step));
        let hidden_bias = ops.scale(parameters.hidden_bias.clone(), beta);
        let probs = ops.logistic(ops.scale(projection, beta), &hidden_bias);
        let inputs = self.machine.down(&ops.bernoulli(&probs, generator.noise()));
        let visible_bias = ops.add_scaled(self.base.clone(), &self.shift, beta);
        let means = layer.means(ops, ops.scale(inputs, beta), &visible_bias);
        layer.draw(ops, &means, generator.noise())
    }

    fn add_up(
        &self,
        chains: usize,
        mut rises: impl Iterator<Item = Tensor<1>>,
        progress: &mut dyn FnMut(f64),
    ) -> Vec<f64> {
        let mut sums = vec![self.base_log_z; chains];
        for done in (0..self.temperatures).step_by(STEPS_PER_READ) {
            let block = Tensor::cat(rises.by_ref().take(STEPS_PER_READ).collect(), 0);
            for step in values(block).chunks_exact(chains) {
                for (sum, &rise) in sums.iter_mut().zip(step) {
                    *sum += f64::from(rise);
                }
            }
            progress(((done + STEPS_PER_READ) as f64 / self.temperatures as f64).min(1.0));
        }
        sums
    }
}
