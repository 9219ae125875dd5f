//! The costly quantities, which the primitives compute and autodiff takes as its leaves.
//!
//! With the gradients `Z̄` and `R̄` of `Z = XW` and `R = ZWᵀ`, the chain rule gives
//! `W̄ = Xᵀ(Z̄ + R̄W) + R̄ᵀZ`: two low-rank terms. The other leaves add to those:
//!
//! | Leaf | Adds | To the gradient of |
//! | --- | --- | --- |
//! | `e = ‖R − X‖²` | `2ē(R − X)` | `R` |
//! | `g = ‖G‖²`, where `G = WᵀW − I` | `4ḡWG` | `W` |
//! | `nⱼ = Σᵢ abs(Wᵢⱼ)` | `sign(W)·n̄` | `W` |
//! | `P = σ(A)`, `S = softplus(A)` and `L = ln P` | `(P̄·P + L̄)(1 − P) + S̄·P` | `A = Z + c` |
//! | `h = Σ H(P)` | `−h̄·A·P(1 − P)` | `A` |

use std::cell::{OnceCell, RefCell};

use burn::Tensor;

use super::Reach;
use super::context::{Quantity, gram_excess, is_tall};
use crate::machine::Machine;
use crate::primitives::{Gradient, Primitives, Term};

/// The penalties' gradient, in the pieces that an update takes.
pub(crate) struct PenaltyGradients<M> {
    /// `Z̄ + R̄W`, which `Xᵀ` has yet to multiply.
    pub(crate) projection: Option<M>,
    /// The rest: `R̄ᵀZ`, weight decay, and what penalties that asked for `W` itself send.
    pub(crate) weight: Gradient<M>,
    pub(crate) hidden_bias: Gradient<M>,
}

pub(super) struct Leaves<'a, P: Primitives> {
    machine: &'a Machine<P>,
    inputs: &'a P::Matrix,
    projection: OnceCell<P::Matrix>,
    probs: OnceCell<P::Matrix>,
    // What a sum leaves for its backward pass, which scales it in place.
    residuals: RefCell<Option<P::Matrix>>,
    gram_excess: RefCell<Option<P::Matrix>>,
    entropy_slopes: [RefCell<Option<P::Matrix>>; Reach::ALL.len()],
}

impl<'a, P: Primitives> Leaves<'a, P> {
    /// The `projection` is found if it is needed and not given.
    pub(super) fn new(
        machine: &'a Machine<P>,
        inputs: &'a P::Matrix,
        projection: Option<P::Matrix>,
    ) -> Self {
        Self {
            machine,
            inputs,
            projection: projection.map_or_else(OnceCell::new, OnceCell::from),
            probs: OnceCell::new(),
            residuals: RefCell::default(),
            gram_excess: RefCell::default(),
            entropy_slopes: Default::default(),
        }
    }

    pub(super) fn value(&self, quantity: Quantity) -> Tensor<2> {
        let Machine {
            ops,
            weight,
            hidden,
            ..
        } = self.machine;
        let squares = |matrix, kept: &RefCell<Option<_>>| {
            ops.squares(kept.borrow_mut().insert(matrix)).unsqueeze()
        };
        match quantity {
            Quantity::Inputs => ops.unload(self.inputs),
            Quantity::Weight => ops.unload(weight),
            Quantity::HiddenBias => ops.unload(&hidden.bias),
            Quantity::Projection => ops.unload(self.projection()),
            Quantity::BackProjection => ops.unload(&self.machine.down(self.projection())),
            Quantity::ReconstructionError => {
                let residuals =
                    ops.add_scaled(self.machine.down(self.projection()), self.inputs, -1.0);
                squares(residuals, &self.residuals)
            }
            Quantity::GramError => squares(gram_excess(ops, weight), &self.gram_excess),
            Quantity::WeightLengths => ops.unload(&ops.absolute_sums(weight)),
            Quantity::Probs(_) => ops.unload(self.probs()),
            Quantity::Softplus(_) => ops.unload(&ops.softplus(self.projection(), &hidden.bias)),
            Quantity::LogProbs(_) => {
                let [inputs, bias] =
                    [self.projection(), &hidden.bias].map(|matrix| ops.scale(matrix.clone(), -1.0));
                ops.unload(&ops.scale(ops.softplus(&inputs, &bias), -1.0))
            }
            Quantity::Entropy(reach) => {
                let (entropy, slopes) = ops.entropy(self.projection(), &hidden.bias);
                self.entropy_slopes[reach as usize].replace(Some(slopes));
                entropy.unsqueeze()
            }
        }
    }

    /// From the `gradient` of each leaf that has one to those of the parameters.
    pub(super) fn backward(
        &self,
        mut gradient: impl FnMut(Quantity) -> Option<Tensor<2>>,
    ) -> PenaltyGradients<P::Matrix> {
        let Machine { ops, weight, .. } = self.machine;
        let [weights_only, with_bias, bias_only] =
            Reach::ALL.map(|reach| self.to_pre_activations(reach, &mut gradient));
        let through_error = self.scaled(
            &self.residuals,
            2.0,
            gradient(Quantity::ReconstructionError),
        );
        let through_gram = self
            .scaled(&self.gram_excess, 4.0, gradient(Quantity::GramError))
            .map(|excess| match is_tall(self.machine.dims()) {
                true => ops.up(weight, &excess),
                false => ops.up(&excess, weight),
            });

        let mut take = |quantity| Some(ops.load(gradient(quantity)?));
        let through_lengths =
            take(Quantity::WeightLengths).map(|gradient| ops.scaled_signs(weight, &gradient));
        let [from_both, from_bias] = [&with_bias, &bias_only]
            .map(|gradient| Some(ops.column_sums(&[(gradient.as_ref()?, 1.0)])));
        let back = self.sum([take(Quantity::BackProjection), through_error]);
        let through_back = back.as_ref().map(|back| self.machine.up(back));
        let direct = take(Quantity::Projection);
        PenaltyGradients {
            projection: self.sum([direct, weights_only, with_bias, through_back]),
            weight: Gradient {
                dense: self.sum([take(Quantity::Weight), through_gram, through_lengths]),
                ..Gradient::low_rank(Vec::from_iter(back.map(|left| Term {
                    left,
                    right: self.projection().clone(),
                    scale: 1.0,
                })))
            },
            hidden_bias: Gradient {
                dense: self.sum([from_both, from_bias, take(Quantity::HiddenBias)]),
                ..Gradient::zero()
            },
        }
    }

    /// The gradient of `A`, from those of `P`, `S`, `L` and `h`.
    fn to_pre_activations(
        &self,
        reach: Reach,
        gradient: &mut impl FnMut(Quantity) -> Option<Tensor<2>>,
    ) -> Option<P::Matrix> {
        let ops = &self.machine.ops;
        let [of_probs, of_softplus, of_logs] =
            [Quantity::Probs, Quantity::Softplus, Quantity::LogProbs]
                .map(|quantity| Some(ops.load(gradient(quantity(reach))?)));
        let times_probs = |gradient: P::Matrix| ops.multiply(&gradient, self.probs());
        let through_logs = self
            .sum([of_probs.map(times_probs), of_logs])
            .map(|gradient| {
                let part = ops.multiply(&gradient, self.probs());
                ops.add_scaled(gradient, &part, -1.0)
            });
        let slopes = &self.entropy_slopes[reach as usize];
        let through_entropy = self.scaled(slopes, 1.0, gradient(Quantity::Entropy(reach)));
        self.sum([through_logs, of_softplus.map(times_probs), through_entropy])
    }

    fn projection(&self) -> &P::Matrix {
        self.projection.get_or_init(|| self.machine.up(self.inputs))
    }

    fn probs(&self) -> &P::Matrix {
        let activate = || self.machine.hidden.means(self.projection().clone());
        self.probs.get_or_init(activate)
    }

    /// What a sum has `kept`, times a `scale` and the sum's `gradient`.
    fn scaled(
        &self,
        kept: &RefCell<Option<P::Matrix>>,
        scale: f32,
        gradient: Option<Tensor<2>>,
    ) -> Option<P::Matrix> {
        Some(self.machine.ops.scale_by(kept.take()?, scale, gradient?))
    }

    fn sum<const N: usize>(&self, terms: [Option<P::Matrix>; N]) -> Option<P::Matrix> {
        let add = |sum, term| self.machine.ops.add_scaled(sum, &term, 1.0);
        terms.into_iter().flatten().reduce(add)
    }
}
