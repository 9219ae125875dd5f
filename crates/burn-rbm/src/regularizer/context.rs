//! What a penalty may look at.

use std::cell::OnceCell;

use burn::Tensor;
use burn::nn::Linear;
use burn::tensor::activation::{log_sigmoid, sigmoid};
use serde::{Deserialize, Serialize};

use crate::error::{require_device, require_size};
use crate::primitives::{Portable, Primitives, Product};
use crate::tensors::bias_of;
use crate::{Error, Result};

/// The parameters that a penalty on the hidden activations sends its gradient to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reach {
    /// The hidden bias is read as a constant.
    Weights,
    /// The hidden bias is penalized too.
    WeightsAndBias,
    /// The weights are read as constants.
    Bias,
}

impl Reach {
    pub(super) const ALL: [Self; 3] = [Self::Weights, Self::WeightsAndBias, Self::Bias];
}

/// A layer and a batch, as a [`Regularizer`](super::Regularizer) sees them.
///
/// Each quantity is computed when it is first asked for. In training, a penalty that does not ask
/// for [`weight`](Self::weight) has a low-rank gradient, and is much the cheaper for it.
pub struct Context<'a> {
    rows: usize,
    dims: [usize; 2],
    source: Source<'a>,
    known: [OnceCell<Tensor<2>>; 20],
}

#[derive(Clone, Copy)]
pub(super) enum Quantity {
    Inputs,
    Weight,
    HiddenBias,
    Projection,
    BackProjection,
    /// `‖R − X‖²`.
    ReconstructionError,
    /// `‖G‖²`, where `G` is the smaller of `WᵀW` and `WWᵀ`, less the identity.
    GramError,
    /// `Σᵢ |Wᵢⱼ|`, as one row.
    WeightLengths,
    Probs(Reach),
    Softplus(Reach),
    LogProbs(Reach),
    Entropy(Reach),
}

impl Quantity {
    fn index(self) -> usize {
        match self {
            Self::Inputs => 0,
            Self::Weight => 1,
            Self::HiddenBias => 2,
            Self::Projection => 3,
            Self::BackProjection => 4,
            Self::GramError => 5,
            Self::Probs(reach) => 6 + reach as usize,
            Self::Softplus(reach) => 9 + reach as usize,
            Self::LogProbs(reach) => 12 + reach as usize,
            Self::WeightLengths => 15,
            Self::ReconstructionError => 16,
            Self::Entropy(reach) => 17 + reach as usize,
        }
    }
}

struct Layer {
    inputs: Tensor<2>,
    weight: Tensor<2>,
    hidden_bias: Tensor<2>,
}

enum Source<'a> {
    /// The caller's tensors, in the caller's graph.
    Graph(Box<Layer>),
    /// Tensors that are computed elsewhere.
    Supplied(&'a dyn Fn(Quantity) -> Tensor<2>),
}

impl<'a> Context<'a> {
    /// A context over a layer of your own, such as an `nn::Linear`. The penalty joins the graph of
    /// these tensors, so it can be added to any loss.
    ///
    /// `inputs` is `[rows, visible]`, `weight` is `[visible, hidden]`, `hidden_bias` is `[hidden]`.
    pub fn new(inputs: Tensor<2>, weight: Tensor<2>, hidden_bias: Tensor<1>) -> Result<Self> {
        let [rows, columns] = inputs.dims();
        let [visible, hidden] = weight.dims();
        require_size("columns", visible, columns)?;
        require_size("hidden biases", hidden, hidden_bias.dims()[0])?;
        if [rows, visible, hidden].contains(&0) {
            return Err(Error::Empty);
        }
        require_device(&inputs.device(), &weight.device())?;
        require_device(&hidden_bias.device(), &weight.device())?;
        let inputs = inputs.cast(weight.dtype());
        let hidden_bias = hidden_bias.cast(weight.dtype()).unsqueeze();
        Ok(Self {
            rows,
            dims: [visible, hidden],
            source: Source::Graph(Box::new(Layer {
                inputs,
                weight,
                hidden_bias,
            })),
            known: Default::default(),
        })
    }

    /// [`new`](Self::new), for a linear layer and its `inputs`. Penalties on the hidden probabilities
    /// take the sigmoid of the layer's outputs, whatever follows it in your network.
    pub fn of_linear(inputs: Tensor<2>, layer: &Linear) -> Result<Self> {
        Self::new(inputs, layer.weight.val(), bias_of(layer).squeeze_dim(0))
    }

    pub(super) fn supplied(
        rows: usize,
        dims: [usize; 2],
        supply: &'a dyn Fn(Quantity) -> Tensor<2>,
    ) -> Self {
        Self {
            rows,
            dims,
            source: Source::Supplied(supply),
            known: Default::default(),
        }
    }

    /// The numbers of units, `[visible, hidden]`.
    pub fn dims(&self) -> [usize; 2] {
        self.dims
    }

    /// The number of rows in the batch.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The batch `X`, `[rows, visible]`. For a Gaussian unit it holds what meets the weights: the
    /// standardized value over `σ²`, to which no penalty sends a gradient.
    pub fn inputs(&self) -> Tensor<2> {
        self.get(Quantity::Inputs)
    }

    /// `W`, `[visible, hidden]`.
    pub fn weight(&self) -> Tensor<2> {
        self.get(Quantity::Weight)
    }

    /// `c`, `[hidden]`.
    pub fn hidden_bias(&self) -> Tensor<1> {
        self.get(Quantity::HiddenBias).squeeze_dim(0)
    }

    /// `Z = XW`, `[rows, hidden]`.
    pub fn projection(&self) -> Tensor<2> {
        self.get(Quantity::Projection)
    }

    /// `R = ZWᵀ`, `[rows, visible]`.
    pub fn back_projection(&self) -> Tensor<2> {
        self.get(Quantity::BackProjection)
    }

    /// `‖R − X‖²`, `[1]`. In training it is one operation.
    pub fn reconstruction_error(&self) -> Tensor<1> {
        self.get(Quantity::ReconstructionError).squeeze_dim(0)
    }

    /// `‖G‖²`, `[1]`, where `G` is the smaller of `WᵀW` and `WWᵀ`, less the identity. Training
    /// differentiates through it with one product.
    pub(super) fn gram_error(&self) -> Tensor<1> {
        self.get(Quantity::GramError).squeeze_dim(0)
    }

    /// `Σᵢ |Wᵢⱼ|` for each hidden unit, `[hidden]`. Training differentiates through it in one pass over
    /// the weights.
    pub fn weight_lengths(&self) -> Tensor<1> {
        self.get(Quantity::WeightLengths).squeeze_dim(0)
    }

    /// `A = Z + c`, `[rows, hidden]`.
    pub fn pre_activations(&self, reach: Reach) -> Tensor<2> {
        let bias = self.get(Quantity::HiddenBias);
        match reach {
            // `detach` alone would leave a leaf that still asks for its gradient.
            Reach::Weights => self.projection() + bias.without_autodiff(),
            Reach::WeightsAndBias => self.projection() + bias,
            Reach::Bias => self.projection().without_autodiff() + bias,
        }
    }

    /// `P = σ(A)`, `[rows, hidden]`.
    pub fn hidden_probs(&self, reach: Reach) -> Tensor<2> {
        self.get(Quantity::Probs(reach))
    }

    /// `softplus(A) = −ln(1 − P)`, `[rows, hidden]`. It is finite where that logarithm is not.
    pub fn softplus(&self, reach: Reach) -> Tensor<2> {
        self.get(Quantity::Softplus(reach))
    }

    /// `ln P`, `[rows, hidden]`. It is finite where `P` has rounded to zero.
    pub fn log_probs(&self, reach: Reach) -> Tensor<2> {
        self.get(Quantity::LogProbs(reach))
    }

    /// `Σₙⱼ H(Pₙⱼ)`, `[1]`, where `H` is the entropy of a binary unit. In training it is one operation.
    pub fn entropy(&self, reach: Reach) -> Tensor<1> {
        self.get(Quantity::Entropy(reach)).squeeze_dim(0)
    }

    /// The quantity, if a penalty has asked for it.
    pub(super) fn asked(&self, quantity: Quantity) -> Option<&Tensor<2>> {
        self.known[quantity.index()].get()
    }

    fn get(&self, quantity: Quantity) -> Tensor<2> {
        let compute = || match &self.source {
            Source::Supplied(supply) => supply(quantity),
            Source::Graph(layer) => match quantity {
                Quantity::Inputs => layer.inputs.clone(),
                Quantity::Weight => layer.weight.clone(),
                Quantity::HiddenBias => layer.hidden_bias.clone(),
                Quantity::Projection => self.inputs().product(self.weight()),
                Quantity::BackProjection => self.projection().product(self.weight().transpose()),
                Quantity::ReconstructionError => {
                    total((self.back_projection() - self.inputs()).square())
                }
                Quantity::GramError => {
                    let ops = Portable::new(&layer.weight.device());
                    total(gram_excess(&ops, &layer.weight).square())
                }
                Quantity::WeightLengths => self.weight().abs().sum_dim(0),
                Quantity::Probs(reach) => sigmoid(self.pre_activations(reach)),
                Quantity::Softplus(reach) => -log_sigmoid(-self.pre_activations(reach)),
                Quantity::LogProbs(reach) => log_sigmoid(self.pre_activations(reach)),
                // This form stays finite where P·ln P does not.
                Quantity::Entropy(reach) => total(
                    self.softplus(reach) - self.pre_activations(reach) * self.hidden_probs(reach),
                ),
            },
        };
        self.known[quantity.index()].get_or_init(compute).clone()
    }
}

fn total(terms: Tensor<2>) -> Tensor<2> {
    terms.sum().unsqueeze()
}

/// Whether the smaller Gram matrix is `WᵀW`.
pub(super) fn is_tall([visible, hidden]: [usize; 2]) -> bool {
    hidden <= visible
}

pub(super) fn gram_excess<P: Primitives>(ops: &P, weight: &P::Matrix) -> P::Matrix {
    match is_tall(ops.dims(weight)) {
        true => ops.gram_excess(weight),
        false => ops.gram_excess(&ops.transposed(weight)),
    }
}
