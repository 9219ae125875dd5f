//! A linear layer on an encoder, beside a linear model of the inputs.

use burn::Tensor;
use burn::module::{Module, Param};
use burn::nn::Linear;

use super::net::with_net;
use super::{Dense, Encoder, Network};
use crate::tensors::tensor;
use crate::{Result, Standardization, VisibleLayer};

/// A network that predicts one or more quantities: `shortcut(x) + head(encoder(x))`.
///
/// The shortcut is a ridge regression, and stays as it is. A [`FineTuner`](crate::FineTuner) trains the
/// rest on what that leaves unexplained, scaled to a deviation of 1. Predictions are in the targets' own units.
///
/// ```
/// use burn_rbm::{Backend, DbnConfig, DeepRegressor, FineTunerConfig, Quantities, burn::Tensor};
///
/// let device = Backend::default().device()?;
/// let inputs = Tensor::<2>::from_floats([[0., 0.], [0., 1.], [1., 0.], [1., 1.]], &device).repeat_dim(0, 25);
/// let prices = [[100.0, 120.0, 150.0, 170.0].repeat(25)];
/// let data = Quantities::new(&inputs, &prices)?;
///
/// let model = DeepRegressor::new(DbnConfig::new(2, vec![8]).init(&device)?.encoder(), data)?;
/// let model = FineTunerConfig::new().init()?.fit_regressor(model, data)?.into_model();
/// assert!(model.errors(data)?[0].rmse < 1.0);
/// # Ok::<(), burn_rbm::Error>(())
/// ```
#[derive(Module, Debug)]
pub struct DeepRegressor {
    encoder: Encoder,
    head: Linear,
    /// From the standardized inputs to the targets. Its bias is in the `scaling`.
    shortcut: Param<Tensor<2>>,
    /// From the head's outputs to the targets.
    scaling: Standardization,
}

impl DeepRegressor {
    /// The caller has checked that the parts fit each other.
    pub(crate) fn from_parts(
        encoder: Encoder,
        head: Dense,
        shortcut: Tensor<2>,
        scaling: Standardization,
    ) -> Self {
        let device = encoder.device();
        let shortcut = match device.is_autodiff() {
            true => shortcut.autodiff(),
            false => shortcut,
        };
        Self {
            head: head.into_linear(&device),
            shortcut: Param::from_tensor(shortcut.detach()).set_require_grad(false),
            encoder,
            scaling,
        }
    }

    /// The layers below the head.
    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// The number of quantities that it predicts.
    pub fn targets(&self) -> usize {
        self.head.weight.val().dims()[1]
    }

    /// New modules for the head and the shortcut. The sum of their outputs is the prediction.
    pub fn linears(&self) -> [Linear; 2] {
        let [means, deviations] = self.scaling.plain_rows();
        let head = Dense::of(&self.head)
            .plain()
            .then_affine(deviations, means.zeros_like());
        let mut shortcut = Dense {
            weight: self.shortcut.val(),
            bias: means,
        }
        .plain();
        if let Some([means, deviations]) = self
            .encoder
            .standardization()
            .map(Standardization::plain_rows)
        {
            shortcut = shortcut.after_standardizing(means, deviations);
        }
        [head, shortcut].map(|layer| layer.into_linear(&self.encoder.device()))
    }

    /// The predictions, `[rows, targets]`. On an autodiff device they are differentiable.
    pub fn forward(&self, inputs: Tensor<2>) -> Result<Tensor<2>> {
        let inputs = self.encoder.accept(inputs)?;
        Ok(with_net!(self, &inputs, |net| net.predict(inputs)))
    }

    /// The ridge regression alone.
    #[must_use]
    pub fn linear_part(&self) -> Self {
        self.clone().with_head_scaled(vec![0.0; self.targets()])
    }

    /// With the head's part of each target times its factor.
    pub(crate) fn with_head_scaled(mut self, factors: Vec<f32>) -> Self {
        let head = Dense::of(&self.head).plain();
        let factors = tensor(factors, [1, self.targets()], &head.weight.device());
        head.then_affine(factors.clone(), factors.zeros_like())
            .store_in(&mut self.head);
        self
    }

    pub(crate) fn scaling(&self) -> &Standardization {
        &self.scaling
    }
}

impl Network for DeepRegressor {
    fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    fn head(&self) -> &[Linear] {
        std::slice::from_ref(&self.head)
    }

    fn targets(&self) -> Option<(VisibleLayer, Option<&Standardization>)> {
        Some((VisibleLayer::gaussian(self.targets()), Some(&self.scaling)))
    }

    fn shortcut(&self) -> Option<Tensor<2>> {
        Some(self.shortcut.val())
    }

    fn layers_mut(&mut self) -> Vec<&mut Linear> {
        let mut layers = self.encoder.layers_mut();
        layers.push(&mut self.head);
        layers
    }
}
