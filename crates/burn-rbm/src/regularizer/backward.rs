//! Differentiating the penalties, without forming a dense gradient.

use burn::Tensor;

use super::context::Quantity;
use super::leaves::{Leaves, PenaltyGradients};
use super::{Context, Reach, Regularizer};
use crate::machine::Machine;
use crate::primitives::Primitives;
use crate::{Error, Rbm, Result, Units};

impl<M: Clone> PenaltyGradients<M> {
    /// Differentiates the penalties on a batch, and then advances their state.
    pub(crate) fn new<P: Primitives<Matrix = M>>(
        regularizers: &mut [Box<dyn Regularizer>],
        machine: &Machine<P>,
        inputs: &M,
        projection: Option<M>,
    ) -> Self {
        let leaves = Leaves::new(machine, inputs, projection);
        let supply = |quantity| {
            let tensor = leaves.value(quantity).autodiff();
            tensor.set_require_grad(!matches!(quantity, Quantity::Inputs))
        };
        let context = Context::supplied(machine.ops.dims(inputs)[0], machine.dims(), &supply);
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
        let mut of_leaves = penalty.map(|penalty| penalty.backward());
        if of_leaves.is_some() {
            // On a GPU, a backward pass that is still queued keeps the next draw from being fused.
            // A failure would show in the next read.
            let _ = machine.ops.device().flush();
        }
        let mut gradients =
            leaves.backward(|quantity| context.asked(quantity)?.grad_remove(of_leaves.as_mut()?));
        let decays = regularizers
            .iter()
            .filter_map(|each| Some(each.as_weight_decay()? * f64::from(each.multiplicity())));
        gradients.weight.decay = decays.sum::<f64>() as f32;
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
    let quantities = [
        Quantity::Probs,
        Quantity::Softplus,
        Quantity::LogProbs,
        Quantity::Entropy,
    ];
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
    let leaves = Leaves::new(machine, inputs, None);
    let supply = |quantity| leaves.value(quantity);
    let context = Context::supplied(machine.ops.dims(inputs)[0], machine.dims(), &supply);
    (regularizers.iter())
        .map(|each| {
            (
                each.name().to_owned(),
                scalar(each.penalty(&context)).into_scalar(),
            )
        })
        .collect()
}

/// A penalty that comes in several parts counts as their sum.
fn scalar(penalty: Tensor<1>) -> Tensor<1> {
    if penalty.dims() == [1] {
        penalty
    } else {
        penalty.sum()
    }
}
