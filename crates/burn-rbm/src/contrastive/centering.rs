//! Centering (Montavon and Müller 2012; Melchior, Fischer and Wiskott 2016).
//!
//! With offsets `μ` and `ν`, the energy `−(v − μ)ᵀW(h − ν) − b̃ᵀv − c̃ᵀh` is that of the plain model
//! with `b = b̃ − Wν` and `c = c̃ − Wᵀμ`. A gradient step on `(W, b̃, c̃)` therefore moves `(W, b, c)`
//! along `G̃ = G − μ·g_cᵀ − g_b·νᵀ`, `g_b − G̃ν` and `g_c − G̃ᵀμ`. So the model stays plain, and the
//! gradient gains a term of rank two.

use super::estimator::Gradients;
use crate::model::{Machine, Parameters};
use crate::primitives::{Gradient, Primitives, Term};
use crate::{Result, State};

/// The hidden offsets forget at least this share of their past in a step.
const SLIDING: f32 = 0.01;

const NAMES: [&str; 2] = ["visible", "hidden"];

/// The units' means over the batches so far.
#[derive(Clone, Debug)]
pub(crate) struct Offsets<M> {
    /// `μ` and `ν`.
    means: [M; 2],
    batches: u64,
}

impl<M: Clone> Offsets<M> {
    pub(crate) fn new<P: Primitives<Matrix = M>>(machine: &Machine<P>) -> Self {
        Self {
            means: machine.dims().map(|units| machine.ops.zeros([1, units])),
            batches: 0,
        }
    }

    pub(super) fn map<N>(self, change: impl FnMut(M) -> N) -> Offsets<N> {
        Offsets {
            means: self.means.map(change),
            batches: self.batches,
        }
    }

    pub(super) fn save<P: Primitives<Matrix = M>>(&self, ops: &P, state: &mut State) {
        (NAMES.iter().zip(&self.means)).for_each(|(name, mean)| state.put_matrix(name, ops, mean));
        state.put_count("batches", self.batches);
    }

    pub(super) fn restore<P: Primitives<Matrix = M>>(
        &mut self,
        ops: &P,
        state: &State,
    ) -> Result<()> {
        for (name, mean) in NAMES.iter().zip(&mut self.means) {
            *mean = state.matrix(name, ops, mean)?;
        }
        self.batches = state.count("batches")?;
        Ok(())
    }

    /// The data does not change, so all its batches count alike. The hidden probabilities do.
    pub(super) fn observe<P: Primitives<Matrix = M>>(&mut self, ops: &P, batch: &M, probs: &M) {
        self.batches += 1;
        let (share, rows) = ((self.batches as f32).recip(), ops.dims(batch)[0] as f32);
        let news = [(batch, share), (probs, share.max(SLIDING))];
        for (mean, (new, share)) in self.means.iter_mut().zip(news) {
            *mean = ops.column_sums(&[(mean, 1.0 - share), (new, share / rows)]);
        }
    }

    /// `−μ·g_cᵀ − g_b·νᵀ`, which makes `G̃` of `G`.
    pub(super) fn shift<P: Primitives<Matrix = M>>(
        &self,
        machine: &Machine<P>,
        biases: [&Gradient<M>; 2],
    ) -> Term<M> {
        let (ops, [mu, nu]) = (&machine.ops, &self.means);
        let [visible, hidden] = densified(machine, biases);
        Term {
            left: ops.stacked(&[mu, &visible]),
            right: ops.stacked(&[&hidden, nu]),
            scale: -1.0,
        }
    }

    /// Makes the biases follow a gradient of the weights that has been [shifted](Self::shift).
    pub(super) fn follow_weights<P: Primitives<Matrix = M>>(
        &self,
        machine: &Machine<P>,
        gradients: Gradients<P>,
    ) -> Gradients<P> {
        let (ops, [mu, nu], parameters) = (&machine.ops, &self.means, &machine.parameters);
        let [mut visible, mut hidden] =
            densified(machine, [&gradients.visible_bias, &gradients.hidden_bias]);
        let weight = gradients.weight;
        for Term { left, right, scale } in &weight.terms {
            visible = ops.add_scaled(visible, &ops.weighted_sum(nu, right, left), -scale);
            hidden = ops.add_scaled(hidden, &ops.weighted_sum(mu, left, right), -scale);
        }
        let decay = (weight.decay != 0.0).then_some((&parameters.weight, weight.decay));
        for (matrix, scale) in weight.dense.iter().map(|dense| (dense, 1.0)).chain(decay) {
            visible = ops.add_scaled(visible, &ops.down(nu, matrix), -scale);
            hidden = ops.add_scaled(hidden, &ops.up(mu, matrix), -scale);
        }
        Parameters {
            weight,
            visible_bias: Gradient::dense(visible),
            hidden_bias: Gradient::dense(hidden),
            log_variance: gradients.log_variance,
        }
    }
}

fn densified<P: Primitives>(
    Machine {
        ops, parameters, ..
    }: &Machine<P>,
    [visible, hidden]: [&Gradient<P::Matrix>; 2],
) -> [P::Matrix; 2] {
    [
        ops.densify(visible, &parameters.visible_bias),
        ops.densify(hidden, &parameters.hidden_bias),
    ]
}
