//! Differentiating the penalties without forming a dense gradient.
//!
//! `Z = XW` and `R = ZWᵀ` are computed by the primitives and enter autodiff as leaves. With their
//! gradients `Z̄` and `R̄`, the chain rule gives `W̄ = Xᵀ(Z̄ + R̄W) + R̄ᵀZ`: two low-rank terms.
//!
//! What else is costly is a leaf too. `G = WᵀW − I` adds the dense `W(Ḡ + Ḡᵀ)`, and `nⱼ = Σᵢ |Wᵢⱼ|`
//! adds `sign(W)·n̄`. `P = σ(A)`, `S = softplus(A)` and `L = ln P` add `(P̄·P + L̄)(1 − P) + S̄·P`
//! to the gradient of `A = Z + c`.

use std::cell::OnceCell;

use burn::Tensor;

use super::context::{Quantity, gram_excess, is_tall};
use super::{Context, Reach, Regularizer};
use crate::machine::Machine;
use crate::primitives::{Gradient, Primitives, Term};
use crate::{Error, Rbm, Result, Units};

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
        let probs = OnceCell::new();
        let activate = || machine.hidden.means(projection.clone());
        let supply = |quantity| {
            let tensor = match quantity {
                Quantity::Probs(_) => ops.unload(probs.get_or_init(activate)),
                _ => value(quantity, machine, inputs, projection),
            };
            let tensor = tensor.autodiff();
            tensor.set_require_grad(!matches!(quantity, Quantity::Inputs))
        };
        let context = Context::supplied(machine.dims(), &supply);
        let counted = |regularizer: &dyn Regularizer| {
            let penalty = scalar(regularizer.penalty(&context));
            match regularizer.multiplicity() {
                1 => penalty,
                times => penalty * times,
            }
        };
        let penalty = regularizers
            .iter()
            .filter(|each| each.multiplicity() > 0 && each.as_weight_decay().is_none())
            .map(|each| counted(each))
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
        let [weights_only, with_bias, bias_only] = Reach::ALL.map(|reach| {
            let slopes = [Quantity::Probs, Quantity::Softplus, Quantity::LogProbs]
                .map(|quantity| tensor(quantity(reach)).map(|gradient| ops.load(gradient)));
            through_activations(ops, slopes, || probs.get_or_init(activate))
        });
        let mut take = |quantity| Some(ops.load(tensor(quantity)?));
        let sum = |sum, other| ops.add_scaled(sum, &other, 1.0);
        let to_bias = [&with_bias, &bias_only].into_iter().flatten();
        let to_bias = to_bias.map(|gradient| ops.column_sums(&[(gradient, 1.0)]));
        let hidden_bias = to_bias.chain(take(Quantity::HiddenBias)).reduce(sum);
        let direct = [take(Quantity::Projection), weights_only, with_bias];
        let through_gram = take(Quantity::GramExcess).map(|gradient| {
            let symmetric = sum(ops.transposed(&gradient), gradient);
            match is_tall(machine.dims()) {
                true => ops.up(&machine.weight, &symmetric),
                false => ops.up(&symmetric, &machine.weight),
            }
        });
        let through_lengths = take(Quantity::WeightLengths)
            .map(|gradient| ops.scaled_signs(&machine.weight, &gradient));
        let dense = [take(Quantity::Weight), through_gram, through_lengths];
        let weight = dense.into_iter().flatten().reduce(sum);
        let back = take(Quantity::BackProjection);
        let through_back = back.as_ref().map(|back| machine.up(back));
        let gradients = Self {
            projection: (direct.into_iter().flatten().chain(through_back)).reduce(sum),
            weight: Gradient {
                terms: Vec::from_iter(back.map(|left| Term {
                    left,
                    right: projection.clone(),
                    scale: 1.0,
                })),
                dense: weight,
                decay: (regularizers.iter().filter_map(|each| {
                    Some(each.as_weight_decay()? * f64::from(each.multiplicity()))
                }))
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

/// Refuses a model that a regularizer does not fit.
pub(crate) fn check_all(regularizers: &[Box<dyn Regularizer>], rbm: &Rbm) -> Result<()> {
    for regularizer in regularizers {
        regularizer.check(rbm.dims())?;
        if rbm.hidden_units() != Units::Bernoulli && reads_probabilities(regularizer, rbm)? {
            return Err(Error::PenaltyOnProbabilities {
                regularizer: regularizer.name().to_owned(),
                units: rbm.hidden_units().to_string(),
            });
        }
    }
    Ok(())
}

/// A trial on one row shows what the penalty asks for.
fn reads_probabilities(regularizer: &dyn Regularizer, rbm: &Rbm) -> Result<bool> {
    let tensors = rbm.plain_tensors();
    let row = tensors.visible_bias.zeros_like();
    let context = Context::new(row, tensors.weight, tensors.hidden_bias.squeeze_dim(0))?;
    let _ = regularizer.penalty(&context);
    let quantities = [Quantity::Probs, Quantity::Softplus, Quantity::LogProbs];
    let mut quantities = quantities
        .into_iter()
        .flat_map(|quantity| Reach::ALL.map(quantity));
    Ok(quantities.any(|quantity| context.asked(quantity).is_some()))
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
        Quantity::Weight => ops.unload(&machine.weight),
        Quantity::HiddenBias => ops.unload(&machine.hidden.bias),
        Quantity::Projection => ops.unload(projection),
        Quantity::BackProjection => ops.unload(&machine.down(projection)),
        Quantity::GramExcess => ops.unload(&gram_excess(ops, &machine.weight)),
        Quantity::WeightLengths => ops.unload(&ops.absolute_sums(&machine.weight)),
        Quantity::Probs(_) => ops.unload(&machine.hidden.means(projection.clone())),
        Quantity::Softplus(_) => ops.unload(&ops.softplus(projection, &machine.hidden.bias)),
        Quantity::LogProbs(_) => {
            let [inputs, bias] =
                [projection, &machine.hidden.bias].map(|matrix| ops.scale(matrix.clone(), -1.0));
            ops.unload(&ops.scale(ops.softplus(&inputs, &bias), -1.0))
        }
    }
}

/// The gradient of `A`, from those of `P`, `S` and `L`.
fn through_activations<'a, P: Primitives<Matrix: 'a>>(
    ops: &P,
    [of_probs, of_softplus, of_logs]: [Option<P::Matrix>; 3],
    probs: impl Fn() -> &'a P::Matrix,
) -> Option<P::Matrix> {
    let sum = |sum, other| ops.add_scaled(sum, &other, 1.0);
    let times_probs = |gradient: P::Matrix| ops.multiply(&gradient, probs());
    let of_logs = (of_probs.map(times_probs).into_iter().chain(of_logs)).reduce(sum);
    let through_logs = of_logs.map(|gradient| {
        let part = ops.multiply(&gradient, probs());
        ops.add_scaled(gradient, &part, -1.0)
    });
    (through_logs.into_iter().chain(of_softplus.map(times_probs))).reduce(sum)
}

/// A penalty that comes in several parts counts as their sum.
fn scalar(penalty: Tensor<1>) -> Tensor<1> {
    if penalty.dims() == [1] {
        penalty
    } else {
        penalty.sum()
    }
}
