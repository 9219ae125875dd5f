//! The module that users hold.

use burn::Tensor;
use burn::module::{Module, Param, ParamId};
use burn::tensor::{DType, Device};

use super::{Conditional, Gaussians, Machine, Parameters, Standardization, Units, VisibleLayer};
use crate::Result;
use crate::error::require;
use crate::primitives::Primitives;

/// A restricted Boltzmann machine with binary hidden units.
///
/// `E(v, h) = −bᵀv − cᵀh − vᵀWh`, and `p(v, h)` is proportional to `exp(−E)`.
///
/// A Gaussian unit with the [standardized](Standardization) value `x` adds
/// `(x − b)²/2σ² − (x/σ²)·Wh + ln deviation` instead. Methods take and give values in the data's
/// own units, and `p` is a density over those.
///
/// Make one with [`RbmConfig`](super::RbmConfig). Every method takes a row for each example and
/// checks its shape and device. On an autodiff device, all but the sampling methods are
/// differentiable.
#[derive(Module, Debug)]
pub struct Rbm {
    weight: Param<Tensor<2>>,
    visible_bias: Param<Tensor<1>>,
    hidden_bias: Param<Tensor<1>>,
    /// These two are there if any unit is Gaussian.
    log_variance: Option<Param<Tensor<1>>>,
    standardization: Option<Standardization>,
    #[module(skip)]
    layer: VisibleLayer,
    keep_rate: f64,
}

impl Rbm {
    /// `W`, `[visible, hidden]`.
    pub fn weight(&self) -> Tensor<2> {
        self.weight.val()
    }

    /// `b`, `[visible]`.
    pub fn visible_bias(&self) -> Tensor<1> {
        self.visible_bias.val()
    }

    /// `c`, `[hidden]`.
    pub fn hidden_bias(&self) -> Tensor<1> {
        self.hidden_bias.val()
    }

    /// `ln σ²` in standardized units, `[visible]`, if any unit is Gaussian. It is 0 for the others.
    pub fn log_variance(&self) -> Option<Tensor<1>> {
        self.log_variance.as_ref().map(Param::val)
    }

    /// How the Gaussian units see their columns, if there are any.
    pub fn standardization(&self) -> Option<&Standardization> {
        self.standardization.as_ref()
    }

    /// The numbers of units, `[visible, hidden]`.
    pub fn dims(&self) -> [usize; 2] {
        self.weight().dims()
    }

    /// The kinds of the visible units.
    pub fn visible_layer(&self) -> &VisibleLayer {
        &self.layer
    }

    /// The same parameters, with visible units of other kinds. Gaussian units of a new layer have
    /// the variance 1, and take their values as they are.
    pub fn with_visible_layer(self, layer: VisibleLayer) -> Result<Self> {
        layer.check_width(self.dims()[0])?;
        if layer == self.layer {
            return Ok(self);
        }
        let is_real = layer.has(Units::Gaussian);
        let each = |value| self.beside_weight(vec![value; layer.width()]);
        Ok(Self {
            log_variance: is_real.then(|| Param::from_tensor(each(0.0).detach())),
            standardization: is_real.then(|| Standardization::new(each(0.0), each(1.0))),
            layer,
            ..self
        })
    }

    /// The share of the hidden units that dropout kept in training; 1 without dropout.
    ///
    /// Features come from the weights as they are. [`reconstruct`](Self::reconstruct) scales the
    /// downward pass by this rate, and a classifier its scores. Energies, likelihoods and draws are
    /// those of the [`mask_averaged`](Self::mask_averaged) RBM.
    pub fn keep_rate(&self) -> f64 {
        self.keep_rate
    }

    /// Sets the [`keep_rate`](Self::keep_rate). A [`Trainer`](crate::Trainer) does so by itself.
    pub fn with_keep_rate(self, keep_rate: f64) -> Result<Self> {
        let valid = keep_rate > 0.0 && keep_rate <= 1.0;
        require(valid, "the keep rate", "above 0 and at most 1", keep_rate)?;
        Ok(Self { keep_rate, ..self })
    }

    /// The ordinary RBM whose energy is the mean over dropout's masks: `W` and `c` times the
    /// [`keep_rate`](Self::keep_rate). It is the distribution that this model stands for.
    pub fn mask_averaged(&self) -> Self {
        if self.keep_rate == 1.0 {
            return self.clone();
        }
        let mut tensors = self.tensors();
        tensors.weight = tensors.weight * self.keep_rate;
        tensors.hidden_bias = tensors.hidden_bias * self.keep_rate;
        Self {
            keep_rate: 1.0,
            ..self.clone().with_tensors(tensors)
        }
    }

    /// The device that holds the parameters.
    pub fn device(&self) -> Device {
        self.weight().device()
    }

    /// A model with binary units. The caller has checked the shapes.
    pub(super) fn new(weight: Tensor<2>, visible_bias: Tensor<1>, hidden_bias: Tensor<1>) -> Self {
        Self {
            layer: VisibleLayer::binary(weight.dims()[0]),
            weight: Param::from_tensor(weight.detach()),
            visible_bias: Param::from_tensor(visible_bias.detach()),
            hidden_bias: Param::from_tensor(hidden_bias.detach()),
            log_variance: None,
            standardization: None,
            keep_rate: 1.0,
        }
    }

    pub(super) fn standardized_by(self, standardization: Standardization) -> Self {
        Self {
            standardization: Some(standardization),
            ..self
        }
    }

    pub(crate) fn ids(&self) -> Parameters<ParamId> {
        Parameters {
            weight: self.weight.id,
            visible_bias: self.visible_bias.id,
            hidden_bias: self.hidden_bias.id,
            log_variance: self.log_variance.as_ref().map(|parameter| parameter.id),
        }
    }

    /// The parameters, with each bias as a matrix of one row.
    pub(crate) fn tensors(&self) -> Parameters<Tensor<2>> {
        Parameters {
            weight: self.weight(),
            visible_bias: self.visible_bias().unsqueeze(),
            hidden_bias: self.hidden_bias().unsqueeze(),
            log_variance: self.log_variance().map(Tensor::unsqueeze),
        }
    }

    /// [`tensors`](Self::tensors) in `f32` and outside any graph, for training and measuring.
    pub(crate) fn plain_tensors(&self) -> Parameters<Tensor<2>> {
        (self.tensors()).map(|tensor| tensor.without_autodiff().cast(DType::F32))
    }

    pub(crate) fn machine<P: Primitives>(&self, ops: P) -> Machine<P> {
        self.machine_with(ops, self.plain_tensors())
    }

    pub(super) fn machine_with<P: Primitives>(
        &self,
        ops: P,
        tensors: Parameters<Tensor<2>>,
    ) -> Machine<P> {
        self.first_units(ops, &self.layer, tensors)
    }

    /// The machine over the first visible units, which are `layer`, and whose values are `tensors`.
    pub(crate) fn first_units<P: Primitives>(
        &self,
        ops: P,
        layer: &VisibleLayer,
        tensors: Parameters<Tensor<2>>,
    ) -> Machine<P> {
        let parts = (tensors.log_variance.clone()).zip(self.standardization.as_ref());
        let gaussians = parts.map(|(log_variance, standardization)| {
            Gaussians::new(
                &ops,
                layer,
                log_variance,
                standardization.rows(layer.width()),
            )
        });
        let layer = Conditional::new(layer.clone(), gaussians);
        Machine::new(ops, layer, self.keep_rate, tensors)
    }

    /// The same module, down to its parameters' ids and autodiff state, with other values.
    pub(crate) fn with_tensors(self, tensors: Parameters<Tensor<2>>) -> Self {
        Self {
            weight: replace(self.weight, tensors.weight),
            visible_bias: replace(self.visible_bias, tensors.visible_bias.squeeze_dim(0)),
            hidden_bias: replace(self.hidden_bias, tensors.hidden_bias.squeeze_dim(0)),
            log_variance: (self.log_variance.zip(tensors.log_variance))
                .map(|(parameter, value)| replace(parameter, value.squeeze_dim(0))),
            ..self
        }
    }
}

/// The parameter with its id, device, precision and autodiff state, and another value.
pub(crate) fn replace<const D: usize>(
    parameter: Param<Tensor<D>>,
    value: Tensor<D>,
) -> Param<Tensor<D>> {
    parameter.map(|old| {
        let value = value
            .without_autodiff()
            .to_device(&old.device().without_autodiff())
            .cast(old.dtype());
        if old.is_autodiff() {
            value.autodiff().set_require_grad(old.is_require_grad())
        } else {
            value
        }
    })
}
