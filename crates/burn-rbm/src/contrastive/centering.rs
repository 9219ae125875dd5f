//! Centering (Montavon and Müller 2012; Melchior, Fischer and Wiskott 2016).
//!
//! With offsets `μ` and `ν`, the energy `−(v − μ)ᵀW(h − ν) − b̃ᵀv − c̃ᵀh` is that of the plain model
//! with `b = b̃ − Wν` and `c = c̃ − Wᵀμ`. A gradient step on `(W, b̃, c̃)` therefore moves `(W, b, c)`
//! along `G̃ = G − μ·g_cᵀ − g_b·νᵀ`, `g_b − G̃ν` and `g_c − G̃ᵀμ`. So the model stays plain, and the
//! gradient gains a term of rank two.

use super::Gradients;
use crate::Result;
use crate::machine::{Machine, Parameters};
use crate::primitives::{Gradient, Primitives, Term};
use crate::state::State;

/// The hidden offsets forget at least this share of their past in a step.
const SLIDING: f32 = 0.01;

const NAMES: [&str; 2] = ["visible", "hidden"];

/// The units' means over the batches so far.
#[derive(Clone, Debug)]
pub(super) struct Offsets<M> {
    /// `μ` and `ν`.
    means: [M; 2],
    batches: u64,
}

impl<M: Clone> Offsets<M> {
    pub(super) fn new<P: Primitives<Matrix = M>>(machine: &Machine<P>) -> Self {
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
        for (name, mean) in NAMES.iter().zip(&self.means) {
            state.put_matrix(name, ops, mean);
        }
        state.put_count("batches", self.batches);
    }

    pub(super) fn restored<P: Primitives<Matrix = M>>(
        machine: &Machine<P>,
        state: &State,
    ) -> Result<Self> {
        let mut offsets = Self::new(machine);
        for (name, mean) in NAMES.iter().zip(&mut offsets.means) {
            *mean = state.matrix(name, &machine.ops, mean)?;
        }
        offsets.batches = state.count("batches")?;
        Ok(offsets)
    }

    /// The data does not change, so all its batches count alike. The hidden means do.
    pub(super) fn observe<P: Primitives<Matrix = M>>(&mut self, ops: &P, batch: &M, hidden: &M) {
        self.batches += 1;
        let share = (self.batches as f32).recip();
        let news = [(batch, share), (hidden, share.max(SLIDING))];
        for (mean, (new, share)) in self.means.iter_mut().zip(news) {
            let rows = ops.dims(new)[0] as f32;
            *mean = ops.column_sums(&[(mean, 1.0 - share), (new, share / rows)]);
        }
    }

    /// `−μ·g_cᵀ − g_b·νᵀ`, which makes `G̃` of `G`.
    pub(super) fn shift<P: Primitives<Matrix = M>>(
        &self,
        machine: &Machine<P>,
        visible_bias: &Gradient<M>,
        hidden_bias: &Gradient<M>,
    ) -> Term<M> {
        let ops = &machine.ops;
        let [mu, nu] = &self.means;
        let visible = ops.densify(visible_bias, &machine.visible.bias);
        let hidden = ops.densify(hidden_bias, &machine.hidden.bias);
        Term {
            left: ops.stacked(&[mu, &visible]),
            right: ops.stacked(&[&hidden, nu]),
            scale: -1.0,
        }
    }

    /// Makes the biases follow a `change` of the weights that was no step, so that `b̃` and `c̃` stay.
    pub(super) fn follow<P: Primitives<Matrix = M>>(&self, machine: &mut Machine<P>, change: &M) {
        let Machine {
            ops,
            visible,
            hidden,
            ..
        } = machine;
        let [mu, nu] = &self.means;
        visible.bias = ops.add_scaled(visible.bias.clone(), &ops.down(nu, change), -1.0);
        hidden.bias = ops.add_scaled(hidden.bias.clone(), &ops.up(mu, change), -1.0);
    }

    /// [`follow`](Self::follow), for a thin change.
    pub(super) fn follow_term<P: Primitives<Matrix = M>>(
        &self,
        machine: &mut Machine<P>,
        change: &Term<M>,
    ) {
        let biases = [&machine.visible.bias, &machine.hidden.bias].map(M::clone);
        [machine.visible.bias, machine.hidden.bias] = self.less_term(&machine.ops, biases, change);
    }

    /// For a term `T` of the weights: the visible row less `Tν`, and the hidden row less `Tᵀμ`.
    fn less_term<P: Primitives<Matrix = M>>(
        &self,
        ops: &P,
        [visible, hidden]: [M; 2],
        Term { left, right, scale }: &Term<M>,
    ) -> [M; 2] {
        let [mu, nu] = &self.means;
        [
            ops.add_scaled(visible, &ops.weighted_sum(nu, right, left), -scale),
            ops.add_scaled(hidden, &ops.weighted_sum(mu, left, right), -scale),
        ]
    }

    /// Makes the biases follow a gradient of the weights that has been [shifted](Self::shift).
    pub(super) fn center_biases<P: Primitives<Matrix = M>>(
        &self,
        machine: &Machine<P>,
        gradients: Gradients<P>,
    ) -> Gradients<P> {
        let ops = &machine.ops;
        let [mu, nu] = &self.means;
        let mut visible = ops.densify(&gradients.visible_bias, &machine.visible.bias);
        let mut hidden = ops.densify(&gradients.hidden_bias, &machine.hidden.bias);
        let weight = &gradients.weight;
        for term in &weight.terms {
            [visible, hidden] = self.less_term(ops, [visible, hidden], term);
        }
        let decay = (weight.decay != 0.0).then_some((&machine.weight, weight.decay));
        for (matrix, scale) in weight.dense.iter().map(|dense| (dense, 1.0)).chain(decay) {
            visible = ops.add_scaled(visible, &ops.down(nu, matrix), -scale);
            hidden = ops.add_scaled(hidden, &ops.up(mu, matrix), -scale);
        }
        Parameters {
            visible_bias: Gradient::dense(visible),
            hidden_bias: Gradient::dense(hidden),
            ..gradients
        }
    }
}
