//! Ordinal units: `x` is one of `0 … n`, `U = −ln C(n, x)` and `Γ(a) = n·softplus(a)`.
//!
//! Given the other layer such a unit is binomial: the sum of `n` binary units that share their weights.

use std::iter::zip;

use burn::Tensor;
use burn_rbm_kernels::{Noise, log_factorial};

use super::cells::{ORDINAL_KEY, draw_each, sum_each};
use super::law::SharedLaw;
use super::variable::{Moments, Place, Variable, require_taken};
use super::{Density, Law, Units, Values};
use crate::Result;
use crate::primitives::Primitives;

/// The law of all a layer's ordinal units, whatever their `n`.
pub(super) struct Binomials<M> {
    /// Each unit's `n`, and 0 for the units of other types.
    highest: Vec<u16>,
    row: M,
}

impl<M> Binomials<M> {
    pub(super) fn new(highest: Vec<u16>, load: impl FnOnce(Vec<f32>) -> M) -> Self {
        Self {
            row: load(highest.iter().copied().map(f32::from).collect()),
            highest,
        }
    }
}

impl<P: Primitives> Law<P> for Binomials<P::Matrix> {
    fn means(&self, ops: &P, inputs: P::Matrix, bias: &P::Matrix) -> P::Matrix {
        ops.multiply(&ops.logistic(inputs, bias), &self.row)
    }

    fn draw(&self, ops: &P, inputs: P::Matrix, bias: &P::Matrix, noise: Noise) -> P::Matrix {
        let probs = ops.unload(&ops.logistic(inputs, bias));
        ops.load(draw_each(
            probs,
            noise.child(ORDINAL_KEY),
            |draws, unit, probability| match self.highest[unit] {
                0 => 0.0,
                trials => draws.binomial(trials, probability),
            },
        ))
    }

    fn log_partition(&self, ops: &P, inputs: &P::Matrix, bias: &P::Matrix) -> Tensor<1> {
        ops.row_dots(&ops.softplus(inputs, bias), &self.row)
    }

    fn potential(&self, ops: &P, states: &P::Matrix) -> Option<Tensor<1>> {
        Some(sum_each(
            ops.unload(states),
            |unit, value| match f32::from(self.highest[unit]) {
                0.0 => 0.0,
                n => log_factorial(value) + log_factorial(n - value) - log_factorial(n),
            },
        ))
    }

    fn match_rates(
        &self,
        _ops: &P,
        biases: &mut [f32],
        _deviations: &[f32],
    ) -> Option<SharedLaw<P>> {
        for (bias, &highest) in zip(biases, &self.highest).filter(|(_, highest)| **highest > 0) {
            let [on, off] = [*bias, f32::from(highest) - *bias].map(|part| part.max(1e-12));
            *bias = (on / off).ln();
        }
        None
    }
}

/// The variable with the values from 0 to this, as [`Units::Ordinal`] holds it.
impl Variable for u16 {
    fn is_bounded(&self) -> bool {
        true
    }

    fn is_whole(&self) -> bool {
        true
    }

    fn arity(&self, _size: usize) -> Option<usize> {
        Some(usize::from(*self) + 1)
    }

    fn set_state(&self, index: usize, units: &mut [f32]) {
        units[0] = index as f32;
    }

    fn check(&self, values: &[f32], wanted: Values, place: Place<'_>) -> Result<()> {
        let range = 0.0..=f32::from(*self);
        let takes = |value: f32| range.contains(&value) && wanted.allows_as_whole(value);
        require_taken(values, takes, Units::Ordinal(*self), place)
    }

    /// One imagined success and one failure keep the bias of a constant column finite.
    fn base_rate(&self, column: Moments, _size: usize) -> [f64; 2] {
        let highest = f64::from(*self);
        let share = (column.mean * column.rows + 1.0) / (highest * column.rows + 2.0);
        let binomial = highest * share * (1.0 - share);
        [highest * share, column.variance.max(binomial).sqrt()]
    }

    fn to_mode(&self, means: &mut [f32]) {
        means[0] = means[0].round();
    }

    fn density(&self, mean: f32, _variance: f32) -> Density {
        let highest = f32::from(*self);
        let share = (mean / highest).clamp(1e-6, 1.0 - 1e-6);
        let log_off = highest * (-share).ln_1p();
        Density::Discrete {
            log_on: log_off + (share / (1.0 - share)).ln(),
            log_off,
        }
    }
}
