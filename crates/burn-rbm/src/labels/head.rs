//! The exact posterior over the classes.

use std::slice;

use burn::Tensor;
use burn::tensor::activation::log_softmax;

use crate::machine::Machine;
use crate::primitives::Primitives;

/// The label group's rows `U` of the weights, and its biases `d`.
///
/// With `Z = XW` from the inputs alone, `ln p(y | x)` is `dᵧ + Σⱼ softplus(Z + Uᵧ + c)ⱼ` less a
/// term that all classes share. That sum is the class's *score*.
pub(crate) struct Head<M> {
    pub(crate) weight: M,
    pub(crate) bias: M,
}

impl<M: Clone> Head<M> {
    /// `[rows, classes]`.
    pub(super) fn scores<P: Primitives<Matrix = M>>(
        &self,
        machine: &Machine<P>,
        projection: &M,
    ) -> M {
        machine
            .ops
            .pair_softplus_sums(projection, &self.weight, &machine.hidden.bias)
    }

    /// `p(y | x)`.
    pub(super) fn probs<P: Primitives<Matrix = M>>(&self, ops: &P, scores: M) -> M {
        let classes = 0..ops.dims(&scores)[1];
        ops.grouped_means(scores, &self.bias, slice::from_ref(&classes))
    }

    /// `ln p(y | x)`. After dropout the scores are their means over the masks, which makes it the
    /// geometric mean of the thinned models' posteriors.
    pub(crate) fn log_probs<P: Primitives<Matrix = M>>(
        &self,
        machine: &Machine<P>,
        inputs: &M,
    ) -> Tensor<2> {
        let ops = &machine.ops;
        let scores = self.scores(machine, &machine.up(inputs));
        log_softmax(
            ops.unload(&scores) * machine.keep_rate + ops.unload(&self.bias),
            1,
        )
    }

    /// `−ln Σᵧ Σₕ exp(−E(x, y, h))`, and `p(h = 1 | x)`. The `machine` has the inputs' units alone.
    pub(crate) fn infer<P: Primitives<Matrix = M>>(
        &self,
        machine: &Machine<P>,
        inputs: &M,
    ) -> (Tensor<1>, M) {
        let Machine { ops, hidden, .. } = machine;
        let projection = machine.up(inputs);
        let scores = self.scores(machine, &projection);
        let classes = 0..ops.dims(&scores)[1];
        let mask_averaged = match machine.keep_rate {
            1.0 => scores.clone(),
            _ => ops.pair_softplus_sums(
                &machine.times_keep_rate(&projection),
                &machine.times_keep_rate(&self.weight),
                &machine.times_keep_rate(&hidden.bias),
            ),
        };
        let free_energy = machine.visible_energy(inputs)
            - ops.grouped_log_sums(&mask_averaged, &self.bias, slice::from_ref(&classes));
        let probs = self.probs(ops, scores);
        let [means, _] = ops.pair_logistic_sums(&projection, &self.weight, &hidden.bias, &probs);
        (free_energy, means)
    }
}
