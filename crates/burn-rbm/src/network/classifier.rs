//! A softmax layer on an encoder.

use burn::Tensor;
use burn::module::Module;
use burn::nn::Linear;
use burn::tensor::DType;

use super::net::with_net;
use super::{Dense, Encoder, Network};
use crate::error::require;
use crate::gpu::require_buffer;
use crate::machine::require_weights;
use crate::{Result, Standardization, Units, VisibleLayer};

/// An [`Encoder`], and a linear layer from its features to the classes' logits.
///
/// A [`FineTuner`](crate::FineTuner) trains it, and so can any loop that takes a burn module.
#[derive(Module, Debug)]
pub struct DeepClassifier {
    encoder: Encoder,
    head: Linear,
}

impl DeepClassifier {
    /// A classifier that finds all its `classes` equally likely until it is trained.
    pub fn new(encoder: Encoder, classes: usize) -> Result<Self> {
        require(classes >= 2, "the number of classes", "at least 2", classes)?;
        let features = encoder.widths()[encoder.depth() - 1];
        require_weights(features, classes)?;
        let device = encoder.device().without_autodiff();
        require_buffer("the weights", &[features, classes], &device)?;
        let [weight, bias] =
            [features, 1].map(|rows| Tensor::zeros([rows, classes], (&device, DType::F32)));
        Ok(Self::from_parts(encoder, Dense { weight, bias }))
    }

    pub(crate) fn from_parts(encoder: Encoder, head: Dense) -> Self {
        let head = head.into_linear(&encoder.device());
        Self { encoder, head }
    }

    /// The layers below the head.
    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// The layer from the features to the logits.
    pub fn head(&self) -> &Linear {
        &self.head
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.head.weight.val().dims()[1]
    }

    /// `ln p(y | x)` up to a constant for each row, `[rows, classes]`. On an autodiff device it is
    /// differentiable.
    pub fn logits(&self, inputs: Tensor<2>) -> Result<Tensor<2>> {
        let inputs = self.encoder.accept(inputs)?;
        Ok(with_net!(self, &inputs, |net| net.logits(inputs)))
    }
}

impl Network for DeepClassifier {
    fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    fn head(&self) -> &[Linear] {
        std::slice::from_ref(&self.head)
    }

    fn targets(&self) -> Option<(VisibleLayer, Option<&Standardization>)> {
        let group = VisibleLayer::default().then(Units::Categorical, self.classes());
        Some((group, None))
    }

    fn layers_mut(&mut self) -> Vec<&mut Linear> {
        let mut layers = self.encoder.layers_mut();
        layers.push(&mut self.head);
        layers
    }
}
