//! Differentiating the penalties without forming a dense gradient.
//!
//! `Z = XW` and `R = ZWᵀ` are computed by the primitives and enter autodiff as leaves. With their
//! gradients `Z̄` and `R̄`, the chain rule gives `W̄ = Xᵀ(Z̄ + R̄W) + R̄ᵀZ`: two low-rank terms.

use burn::Tensor;

use super::context::Quantity;
use super::{Context, Regularizer};
use crate::model::Machine;
use crate::primitives::{Primitives, Term};

/// The penalties' gradient, in the pieces that an update takes.
pub(crate) struct PenaltyGradients<M> {
    /// `Z̄ + R̄W`, which `Xᵀ` has yet to multiply.
    pub(crate) projection: Option<M>,
    /// `R̄ᵀZ`.
    pub(crate) back_projection: Option<Term<M>>,
    /// From penalties that asked for `W` itself.
    pub(crate) weight: Option<M>,
    pub(crate) hidden_bias: Option<M>,
    /// The summed strength of the penalties that are plain weight decay.
    pub(crate) decay: f32,
}

impl<M: Clone> PenaltyGradients<M> {
    pub(crate) fn new<P: Primitives<Matrix = M>>(
        regularizers: &[Box<dyn Regularizer>],
        machine: &Machine<P>,
        inputs: &M,
        projection: &M,
    ) -> Self {
        let ops = &machine.ops;
        let supply = |quantity| {
            let tensor = value(quantity, machine, inputs, projection).autodiff();
            tensor.set_require_grad(!matches!(quantity, Quantity::Inputs))
        };
        let context = Context::supplied(&supply);
        let total = (regularizers.iter())
            .filter(|regularizer| regularizer.as_weight_decay().is_none())
            .map(|regularizer| scalar(regularizer.penalty(&context)))
            // A penalty that depends on no parameter has nothing to differentiate.
            .filter(Tensor::is_tracked)
            .reduce(Tensor::add);
        let mut gradients = total.map(|total| total.backward());
        let mut take = |quantity| {
            let gradient = context.asked(quantity)?.grad_remove(gradients.as_mut()?)?;
            Some(ops.load(gradient))
        };

        let back = take(Quantity::BackProjection);
        let through_back = back.as_ref().map(|back| machine.up(back));
        let direct = take(Quantity::Projection);
        Self {
            projection: (direct.into_iter().chain(through_back))
                .reduce(|sum, other| ops.add_scaled(sum, &other, 1.0)),
            back_projection: back.map(|left| Term {
                left,
                right: projection.clone(),
                scale: 1.0,
            }),
            weight: take(Quantity::Weight),
            hidden_bias: take(Quantity::HiddenBias),
            decay: regularizers
                .iter()
                .filter_map(|each| each.as_weight_decay())
                .sum::<f64>() as f32,
        }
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
    let context = Context::supplied(&supply);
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
    }
}

/// A penalty that comes in several parts counts as their sum.
fn scalar(penalty: Tensor<1>) -> Tensor<1> {
    if penalty.dims() == [1] {
        penalty
    } else {
        penalty.sum()
    }
}
