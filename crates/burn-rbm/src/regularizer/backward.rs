//! Differentiating the penalties without forming a dense gradient.
//!
//! `Z = XW` and `R = ZWᵀ` are computed by the primitives and enter autodiff as leaves. With their
//! gradients `Z̄` and `R̄`, the chain rule gives `W̄ = Xᵀ(Z̄ + R̄W) + R̄ᵀZ`: two low-rank terms.
//!
//! What else is costly is a leaf too. `G = WᵀW − I` adds the dense `W(Ḡ + Ḡᵀ)`. `P = σ(A)` and
//! `S = softplus(A)` add `(P̄(1 − P) + S̄)·P` to the gradient of `A = Z + c`.

use burn::Tensor;

use super::context::{Quantity, gram_excess, is_tall};
use super::{Context, Reach, Regularizer};
use crate::model::Machine;
use crate::primitives::{Gradient, Primitives, Term};

/// The penalties' gradient, in the pieces that an update takes.
pub(crate) struct PenaltyGradients<M> {
    /// `Z̄ + R̄W`, which `Xᵀ` has yet to multiply.
    pub(crate) projection: Option<M>,
    /// The rest: `R̄ᵀZ`, weight decay, and what penalties that asked for `W` itself send.
    pub(crate) weight: Gradient<M>,
    pub(crate) hidden_bias: Gradient<M>,
}

impl<M: Clone> PenaltyGradients<M> {
    /// Differentiates the penalties on a batch, and then advances their state.
    pub(crate) fn new<P: Primitives<Matrix = M>>(
        regularizers: &mut [Box<dyn Regularizer>],
        machine: &Machine<P>,
        inputs: &M,
        projection: &M,
    ) -> Self {
        let ops = &machine.ops;
        let supply = |quantity| {
            let tensor = value(quantity, machine, inputs, projection).autodiff();
            tensor.set_require_grad(!matches!(quantity, Quantity::Inputs))
        };
        let context = Context::supplied(machine.dims(), &supply);
        let penalty = (regularizers.iter())
            .filter(|regularizer| {
                regularizer.turns() > 0 && regularizer.as_weight_decay().is_none()
            })
            .map(
                |regularizer| match (scalar(regularizer.penalty(&context)), regularizer.turns()) {
                    (penalty, 1) => penalty,
                    (penalty, turns) => penalty * turns,
                },
            )
            // A penalty that depends on no parameter has nothing to differentiate.
            .filter(Tensor::is_tracked)
            .reduce(Tensor::add);
        let mut gradients = penalty.map(|penalty| penalty.backward());
        if gradients.is_some() {
            // On a GPU, a backward pass that is still queued keeps the next draw from being fused.
            // A failure would show in the next read.
            let _ = ops.device().flush();
        }
        let mut tensor = |quantity| context.asked(quantity)?.grad_remove(gradients.as_mut()?);
        let [weights_only, with_bias] = [Reach::Weights, Reach::WeightsAndBias].map(|reach| {
            let probs = || context.hidden_probs(reach).without_autodiff();
            let through_probs =
                tensor(Quantity::Probs(reach)).map(|gradient| gradient * (1.0 - probs()));
            Some(total([through_probs, tensor(Quantity::Softplus(reach))])? * probs())
        });
        let through_bias = with_bias.clone().map(|gradient| gradient.sum_dim(0));
        let hidden_bias = total([tensor(Quantity::HiddenBias), through_bias]);
        let direct = total([tensor(Quantity::Projection), weights_only, with_bias]);
        let [hidden_bias, direct] = [hidden_bias, direct].map(|sum| sum.map(|sum| ops.load(sum)));

        let mut take = |quantity| Some(ops.load(tensor(quantity)?));
        let sum = |sum, other| ops.add_scaled(sum, &other, 1.0);
        let through_gram = take(Quantity::GramExcess).map(|gradient| {
            let symmetric = sum(ops.transposed(&gradient), gradient);
            match is_tall(machine.dims()) {
                true => ops.up(&machine.parameters.weight, &symmetric),
                false => ops.up(&symmetric, &machine.parameters.weight),
            }
        });
        let weight = (take(Quantity::Weight).into_iter().chain(through_gram)).reduce(sum);
        let back = take(Quantity::BackProjection);
        let through_back = back.as_ref().map(|back| machine.up(back));
        let gradients = Self {
            projection: (direct.into_iter().chain(through_back)).reduce(sum),
            weight: Gradient {
                terms: Vec::from_iter(back.map(|left| Term {
                    left,
                    right: projection.clone(),
                    scale: 1.0,
                })),
                dense: weight,
                decay: (regularizers
                    .iter()
                    .filter_map(|each| Some(each.as_weight_decay()? * f64::from(each.turns()))))
                .sum::<f64>() as f32,
            },
            hidden_bias: Gradient {
                dense: hidden_bias,
                ..Gradient::low_rank(Vec::new())
            },
        };
        for regularizer in regularizers {
            regularizer.advance(&context);
        }
        gradients
    }
}

/// Each regularizer's name and penalty on a batch.
pub(crate) fn penalty_values<P: Primitives>(
    regularizers: &[Box<dyn Regularizer>],
    machine: &Machine<P>,
    inputs: &P::Matrix,
) -> Vec<(String, f64)> {
    if regularizers.is_empty() {
        return Vec::new();
    }
    let projection = machine.up(inputs);
    let supply = |quantity| value(quantity, machine, inputs, &projection);
    let context = Context::supplied(machine.dims(), &supply);
    (regularizers.iter())
        .map(|each| {
            (
                each.name().to_owned(),
                scalar(each.penalty(&context)).into_scalar(),
            )
        })
        .collect()
}

fn value<P: Primitives>(
    quantity: Quantity,
    machine: &Machine<P>,
    inputs: &P::Matrix,
    projection: &P::Matrix,
) -> Tensor<2> {
    let ops = &machine.ops;
    match quantity {
        Quantity::Inputs => ops.unload(inputs),
        Quantity::Weight => ops.unload(&machine.parameters.weight),
        Quantity::HiddenBias => ops.unload(&machine.parameters.hidden_bias),
        Quantity::Projection => ops.unload(projection),
        Quantity::BackProjection => ops.unload(&machine.down(projection)),
        Quantity::GramExcess => ops.unload(&gram_excess(ops, &machine.parameters.weight)),
        Quantity::Probs(_) => ops.unload(&machine.activate(projection.clone())),
        Quantity::Softplus(_) => {
            ops.unload(&ops.softplus(projection, &machine.parameters.hidden_bias))
        }
    }
}

fn total<const N: usize>(terms: [Option<Tensor<2>>; N]) -> Option<Tensor<2>> {
    terms.into_iter().flatten().reduce(Tensor::add)
}

/// A penalty that comes in several parts counts as their sum.
fn scalar(penalty: Tensor<1>) -> Tensor<1> {
    if penalty.dims() == [1] {
        penalty
    } else {
        penalty.sum()
    }
}
