//! The module that users hold.

use burn::Tensor;
use burn::module::{Module, Param, ParamId};
use burn::optim::GradientsParams;
use burn::tensor::{DType, Device};

use super::{Ladder, Machine, Parameters};
use crate::error::require;
use crate::layer::Layer;
use crate::primitives::Primitives;
use crate::tensors::replace;
use crate::{Result, Standardization, Units, VisibleLayer};

/// A restricted Boltzmann machine. Its units are binary, unless it is given other [`Units`].
///
/// For binary units `E(v, h) = −bᵀv − cᵀh − vᵀWh`, and `p(v, h)` is proportional to `exp(−E)`.
///
/// A Gaussian visible unit with the [standardized](Standardization) value `x` adds
/// `(x − b)²/2σ² − (x/σ²)·Wh + ln deviation` instead. Methods take and give values in the data's
/// own units, and `p` is a density over those.
///
/// Make one with [`RbmConfig`](super::RbmConfig). Every method takes a row for each example and
/// checks its shape and device. On an autodiff device, all but the sampling methods are
/// differentiable.
#[derive(Module, Debug)]
pub struct Rbm {
    // The fields' names are the paths in burn's records, and so must stay.
    pub(super) weight: Param<Tensor<2>>,
    pub(super) visible_bias: Param<Tensor<1>>,
    pub(super) hidden_bias: Param<Tensor<1>>,
    /// These two are there if any visible unit is Gaussian.
    pub(super) log_variance: Option<Param<Tensor<1>>>,
    pub(super) standardization: Option<Standardization>,
    /// These two are there for other units that have a shape.
    pub(super) visible_shape: Option<Param<Tensor<2>>>,
    pub(super) hidden_shape: Option<Param<Tensor<2>>>,
    #[module(skip)]
    pub(super) layer: VisibleLayer,
    #[module(skip)]
    pub(super) hidden_units: Units,
    pub(super) keep_rate: f64,
    #[module(skip)]
    pub(super) ladder: Ladder,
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
            visible_shape: None,
            hidden_shape: None,
            hidden_units: Units::Bernoulli,
            keep_rate: 1.0,
            ladder: Ladder::default(),
        }
    }

    pub(crate) fn ids(&self) -> Parameters<ParamId> {
        let id = |shape: &Param<Tensor<2>>| shape.id;
        let log_variance = self.log_variance.as_ref().map(|logs| logs.id);
        Parameters {
            weight: self.weight.id,
            visible_bias: self.visible_bias.id,
            hidden_bias: self.hidden_bias.id,
            visible_shape: log_variance.or(self.visible_shape.as_ref().map(id)),
            hidden_shape: self.hidden_shape.as_ref().map(id),
        }
    }

    /// The parameters, with each vector as a matrix of one row.
    pub(crate) fn tensors(&self) -> Parameters<Tensor<2>> {
        let log_variance = self.log_variance().map(Tensor::unsqueeze);
        Parameters {
            weight: self.weight(),
            visible_bias: self.visible_bias().unsqueeze(),
            hidden_bias: self.hidden_bias().unsqueeze(),
            visible_shape: log_variance.or(self.visible_shape.as_ref().map(Param::val)),
            hidden_shape: self.hidden_shape.as_ref().map(Param::val),
        }
    }

    /// [`tensors`](Self::tensors) in `f32` and outside any graph, for training and measuring.
    pub(crate) fn plain_tensors(&self) -> Parameters<Tensor<2>> {
        self.tensors()
            .map(|tensor| tensor.without_autodiff().cast(DType::F32))
    }

    /// The same module, down to its parameters' ids and autodiff state, with other values.
    pub(crate) fn with_tensors(self, tensors: Parameters<Tensor<2>>) -> Self {
        let vector = |(parameter, row): (_, Tensor<2>)| replace(parameter, row.squeeze_dim(0));
        let matrix = |(parameter, value)| replace(parameter, value);
        Self {
            weight: matrix((self.weight, tensors.weight)),
            visible_bias: vector((self.visible_bias, tensors.visible_bias)),
            hidden_bias: vector((self.hidden_bias, tensors.hidden_bias)),
            log_variance: self
                .log_variance
                .zip(tensors.visible_shape.clone())
                .map(vector),
            visible_shape: self.visible_shape.zip(tensors.visible_shape).map(matrix),
            hidden_shape: self.hidden_shape.zip(tensors.hidden_shape).map(matrix),
            ..self
        }
    }

    /// Gradients in the form of [`tensors`](Self::tensors), for one of burn's optimizers.
    pub(crate) fn register(&self, gradients: Parameters<Tensor<2>>) -> GradientsParams {
        let dtype = self.weight().dtype();
        let vectors = [&self.visible_bias, &self.hidden_bias];
        let vectors = vectors.into_iter().chain(&self.log_variance);
        let vectors = Vec::from_iter(vectors.map(|vector| vector.id));
        let mut registered = GradientsParams::new();
        for (id, gradient) in self.ids().zip(gradients).all() {
            match vectors.contains(&id) {
                true => registered.register::<1>(id, gradient.cast(dtype).squeeze_dim(0)),
                false => registered.register(id, gradient.cast(dtype)),
            }
        }
        registered
    }

    pub(crate) fn machine<P: Primitives>(&self, ops: P) -> Machine<P> {
        self.machine_with(ops, &self.layer, self.plain_tensors())
    }

    /// The machine over the first visible units, which are `layer`, and whose values are `tensors`.
    pub(crate) fn machine_with<P: Primitives>(
        &self,
        ops: P,
        layer: &VisibleLayer,
        tensors: Parameters<Tensor<2>>,
    ) -> Machine<P> {
        Machine {
            visible: Layer::new(
                ops.clone(),
                layer.clone(),
                tensors.visible_bias,
                tensors.visible_shape,
                self.standardization(),
            ),
            hidden: Layer::hidden(
                ops.clone(),
                self.hidden_layer(),
                tensors.hidden_bias,
                tensors.hidden_shape,
            ),
            weight: ops.load(tensors.weight),
            keep_rate: self.keep_rate,
            ops,
        }
    }
}
