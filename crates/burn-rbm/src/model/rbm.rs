//! The module that users hold.

use burn::Tensor;
use burn::module::{Module, Param, ParamId};
use burn::tensor::{DType, Device};

use super::{
    BaseRates, Conditional, Gaussians, Machine, Parameters, Standardization, Units, Values,
    VisibleLayer,
};
use crate::error::{require, require_device, require_size};
use crate::primitives::{Primitives, Tuned, with_primitives};
use crate::{Error, Examples, Generator, Result};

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

/// Evaluates `$body` with the model and its `$input`s in the fastest form that keeps their graph
/// and their precision. Each input comes with the method that loads it.
macro_rules! run {
    ($rbm:expr, |$machine:ident, $($input:ident: $load:ident),+| $body:expr) => {{
        let rbm: &Rbm = $rbm;
        with_primitives!(rbm.tuned_for(&[$(&$input),+]), or &rbm.device(), |ops| {
            let $machine = rbm.machine_with(ops, rbm.tensors());
            $(let $input = $machine.$load($input);)+
            $body
        })
    }};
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
    /// [`reconstruct`](Self::reconstruct) and [`evaluate`](Self::evaluate) scale the downward pass
    /// by it, and a classifier its scores. Everything else is of the RBM with the weights as they are and every unit present.
    pub fn keep_rate(&self) -> f64 {
        self.keep_rate
    }

    /// Sets the [`keep_rate`](Self::keep_rate). A [`Trainer`](crate::Trainer) does so by itself.
    pub fn with_keep_rate(self, keep_rate: f64) -> Result<Self> {
        let valid = keep_rate > 0.0 && keep_rate <= 1.0;
        require(valid, "the keep rate", "above 0 and at most 1", keep_rate)?;
        Ok(Self { keep_rate, ..self })
    }

    /// The device that holds the parameters.
    pub fn device(&self) -> Device {
        self.weight().device()
    }

    /// `p(h = 1 | v) = σ(vW + c)`: the features of each row, `[rows, hidden]`.
    pub fn hidden_probs(&self, visible: Tensor<2>) -> Result<Tensor<2>> {
        let visible = self.accept_visible(visible)?;
        Ok(run!(self, |machine, visible: load_rows| machine
            .ops
            .unload(&machine.hidden_probs(&visible))))
    }

    /// The mean of `v` given `h`, which for binary units is `σ(hWᵀ + b)`; `[rows, visible]`.
    pub fn visible_means(&self, hidden: Tensor<2>) -> Result<Tensor<2>> {
        let hidden = self.accept_hidden(hidden)?;
        Ok(run!(self, |machine, hidden: load| machine
            .unload_rows(machine.visible_means(&hidden))))
    }

    /// The visible means given the hidden probabilities. Nothing is drawn.
    pub fn reconstruct(&self, visible: Tensor<2>) -> Result<Tensor<2>> {
        let visible = self.accept_visible(visible)?;
        Ok(run!(self, |machine, visible: load_rows| {
            let hidden = machine.hidden_probs(&visible);
            machine.unload_rows(machine.reconstruction(&hidden))
        }))
    }

    /// `E(v, h)` for each pair of rows.
    pub fn energy(&self, visible: Tensor<2>, hidden: Tensor<2>) -> Result<Tensor<1>> {
        require_size("rows of hidden states", visible.dims()[0], hidden.dims()[0])?;
        let (visible, hidden) = (self.accept_visible(visible)?, self.accept_hidden(hidden)?);
        Ok(run!(self, |machine, visible: load_rows, hidden: load| {
            machine.energy(&visible, &hidden)
        }))
    }

    /// `F(v) = −ln Σₕ exp(−E(v, h))` for each row, which for binary units is
    /// `−bᵀv − Σⱼ softplus(vW + c)ⱼ`. A lower value means a likelier row.
    pub fn free_energy(&self, visible: Tensor<2>) -> Result<Tensor<1>> {
        let visible = self.accept_visible(visible)?;
        Ok(run!(self, |machine, visible: load_rows| machine
            .free_energy(&visible, &machine.up(&visible))))
    }

    /// Draws `h` from `p(h | v)`.
    pub fn sample_hidden(
        &self,
        visible: Tensor<2>,
        generator: &mut Generator,
    ) -> Result<Tensor<2>> {
        let (visible, noise) = (
            self.accept_visible(visible)?.without_autodiff(),
            generator.noise(),
        );
        Ok(run!(&self.valid(), |machine, visible: load_rows| {
            machine.ops.unload(&machine.sample_hidden(&visible, noise))
        }))
    }

    /// Draws `v` from `p(v | h)`.
    pub fn sample_visible(
        &self,
        hidden: Tensor<2>,
        generator: &mut Generator,
    ) -> Result<Tensor<2>> {
        let (hidden, noise) = (
            self.accept_hidden(hidden)?.without_autodiff(),
            generator.noise(),
        );
        Ok(run!(&self.valid(), |machine, hidden: load| {
            machine.unload_rows(machine.sample_visible(&hidden, noise))
        }))
    }

    /// Runs a chain from each row for `steps` steps of `v → h → v`, and returns where they end.
    pub fn gibbs(
        &self,
        visible: Tensor<2>,
        steps: usize,
        generator: &mut Generator,
    ) -> Result<Tensor<2>> {
        let visible = self.accept_visible(visible)?.without_autodiff();
        Ok(run!(&self.valid(), |machine, visible: load_rows| {
            machine.unload_rows(machine.gibbs(visible, steps, generator))
        }))
    }

    /// Checks that the data has the model's width, and only values that its units can take.
    pub fn check(&self, data: &dyn Examples) -> Result<()> {
        self.layer.check(data, Values::Means, &self.device())
    }

    /// The model of `data` in which this model's visible variables are independent.
    pub fn base_rates(&self, data: &dyn Examples) -> Result<BaseRates> {
        BaseRates::fit(&self.layer, data, &self.device())
    }

    /// The kernels, unless they would lose the precision of the model or the graph of an input.
    pub(crate) fn tuned_for(&self, inputs: &[&Tensor<2>]) -> Option<Tuned> {
        let plain =
            self.weight().dtype() == DType::F32 && !inputs.iter().any(|input| input.is_autodiff());
        Tuned::new(&self.device()).filter(|_| plain)
    }

    pub(crate) fn accept_visible(&self, visible: Tensor<2>) -> Result<Tensor<2>> {
        self.accept(visible, "columns", self.dims()[0])
    }

    fn accept_hidden(&self, hidden: Tensor<2>) -> Result<Tensor<2>> {
        self.accept(hidden, "hidden units", self.dims()[1])
    }

    pub(crate) fn accept(
        &self,
        input: Tensor<2>,
        what: &'static str,
        width: usize,
    ) -> Result<Tensor<2>> {
        let [rows, columns] = input.dims();
        require_size(what, width, columns)?;
        if rows == 0 {
            return Err(Error::Empty);
        }
        require_device(&input.device(), &self.device())?;
        Ok(input.cast(self.weight().dtype()))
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

    fn machine_with<P: Primitives>(&self, ops: P, tensors: Parameters<Tensor<2>>) -> Machine<P> {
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

fn replace<const D: usize>(parameter: Param<Tensor<D>>, value: Tensor<D>) -> Param<Tensor<D>> {
    parameter.map(|old| {
        let value = value.without_autodiff().cast(old.dtype());
        if old.is_autodiff() {
            value.autodiff().set_require_grad(old.is_require_grad())
        } else {
            value
        }
    })
}
