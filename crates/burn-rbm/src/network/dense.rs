//! A linear layer's values, apart from any module.

use burn::Tensor;
use burn::module::Param;
use burn::nn::Linear;
use burn::tensor::{DType, Device};

use super::Activation;
use crate::Generator;
use crate::primitives::Product;
use crate::tensors::tensor;
use crate::tensors::{bias_of, replace};

/// `x·weight + bias`, with a bias of one row.
#[derive(Clone, Debug)]
pub(crate) struct Dense<M = Tensor<2>> {
    pub(crate) weight: M,
    pub(crate) bias: M,
}

impl<M> Dense<M> {
    pub(crate) fn as_ref(&self) -> Dense<&M> {
        Dense {
            weight: &self.weight,
            bias: &self.bias,
        }
    }

    pub(crate) fn as_mut(&mut self) -> Dense<&mut M> {
        Dense {
            weight: &mut self.weight,
            bias: &mut self.bias,
        }
    }

    /// The weight, and then the bias.
    pub(crate) fn both(self) -> [M; 2] {
        [self.weight, self.bias]
    }

    pub(crate) fn map<N>(self, mut change: impl FnMut(M) -> N) -> Dense<N> {
        Dense {
            weight: change(self.weight),
            bias: change(self.bias),
        }
    }
}

impl Dense {
    /// The layer's tensors, in its graph.
    pub(crate) fn of(layer: &Linear) -> Self {
        Self {
            weight: layer.weight.val(),
            bias: bias_of(layer),
        }
    }

    /// In `f32`, and outside any graph.
    pub(crate) fn plain(self) -> Self {
        self.map(|tensor| tensor.without_autodiff().cast(DType::F32))
    }

    /// Normal weights that keep a signal's size through a deep net: He's for a rectifier, and
    /// Glorot and Bengio's for a sigmoid. The bias centres the units for inputs of the mean `level`.
    pub(super) fn random(
        [inputs, outputs]: [usize; 2],
        activation: Activation,
        level: f64,
        generator: &mut Generator,
        device: &Device,
    ) -> Self {
        let variance = match activation {
            Activation::Sigmoid => 32.0 / (inputs + outputs) as f64,
            Activation::Relu => 2.0 / inputs as f64,
            Activation::Identity => 1.0 / inputs as f64,
        };
        let weights = generator.normals([inputs, outputs], variance.sqrt());
        let weight = tensor(weights, [inputs, outputs], device);
        Self {
            bias: weight.clone().sum_dim(0) * -level,
            weight,
        }
    }

    pub(crate) fn dims(&self) -> [usize; 2] {
        self.weight.dims()
    }

    pub(crate) fn forward(&self, inputs: Tensor<2>) -> Tensor<2> {
        inputs.product(self.weight.clone()) + self.bias.clone()
    }

    /// The layer that does to `x` what this one does to `x · scales`, for `scales` of one row.
    pub(crate) fn after_scaling(self, scales: Tensor<2>) -> Self {
        Self {
            weight: self.weight * scales.transpose(),
            ..self
        }
    }

    /// The layer that does to `x` what this one does to `(x − means)/deviations`.
    pub(crate) fn after_standardizing(self, means: Tensor<2>, deviations: Tensor<2>) -> Self {
        let Self { weight, bias } = self.after_scaling(deviations.recip());
        Self {
            bias: bias - means.product(weight.clone()),
            weight,
        }
    }

    /// The layer whose outputs are this one's times `scales`, plus `shifts`.
    pub(crate) fn then_affine(self, scales: Tensor<2>, shifts: Tensor<2>) -> Self {
        Self {
            weight: self.weight * scales.clone(),
            bias: self.bias * scales + shifts,
        }
    }

    /// A new module, which is trainable if the `device` has autodiff.
    pub(crate) fn into_linear(self, device: &Device) -> Linear {
        let Self { weight, bias } = self.plain().map(|tensor| match device.is_autodiff() {
            true => tensor.autodiff(),
            false => tensor,
        });
        Linear {
            weight: Param::from_tensor(weight.detach()),
            bias: Some(Param::from_tensor(bias.squeeze_dim(0).detach())),
        }
    }

    /// Gives `layer` these values. It keeps its ids, device, precision and autodiff state.
    pub(crate) fn store_in(self, layer: &mut Linear) {
        layer.weight = replace(layer.weight.clone(), self.weight);
        layer.bias = (layer.bias.take()).map(|bias| replace(bias, self.bias.squeeze_dim(0)));
    }
}
