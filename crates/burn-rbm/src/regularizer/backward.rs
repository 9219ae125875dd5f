//! Differentiating the penalties without forming a dense gradient.
//!
//! `Z = XW` and `R = ZWᵀ` are computed by the primitives and enter autodiff as leaves. With their
//! gradients `Z̄` and `R̄`, the chain rule gives `W̄ = Xᵀ(Z̄ + R̄W) + R̄ᵀZ`: two low-rank terms.
//! `G = WᵀW` is a leaf too, and adds the dense `W(Ḡ + Ḡᵀ)`.

use burn::Tensor;

use super::context::Quantity;
use super::{Context, Regularizer};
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
        let total = (regularizers.iter())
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
        let mut gradients = total.map(|total| total.backward());
        let mut take =
            |quantity| Some(ops.load(context.asked(quantity)?.grad_remove(gradients.as_mut()?)?));
        let sum = |sum, other| ops.add_scaled(sum, &other, 1.0);
        let through_gram = take(Quantity::Gram).map(|gradient| {
            let symmetric = sum(ops.transposed(&gradient), gradient);
            match is_tall(machine) {
                true => ops.up(&machine.parameters.weight, &symmetric),
                false => ops.up(&symmetric, &machine.parameters.weight),
            }
        });
        let weight = (take(Quantity::Weight).into_iter().chain(through_gram)).reduce(sum);
        let back = take(Quantity::BackProjection);
        let through_back = back.as_ref().map(|back| machine.up(back));
        let direct = take(Quantity::Projection);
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
                dense: take(Quantity::HiddenBias),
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
        Quantity::Gram if is_tall(machine) => ops.unload(&ops.gram(&machine.parameters.weight)),
        Quantity::Gram => ops.unload(&ops.gram(&ops.transposed(&machine.parameters.weight))),
    }
}

/// Whether the smaller Gram matrix is `WᵀW`.
fn is_tall<P: Primitives>(machine: &Machine<P>) -> bool {
    let [visible, hidden] = machine.dims();
    hidden <= visible
}

/// A penalty that comes in several parts counts as their sum.
fn scalar(penalty: Tensor<1>) -> Tensor<1> {
    if penalty.dims() == [1] {
        penalty
    } else {
        penalty.sum()
    }
}
