//! The module that users hold.

use burn::Tensor;
use burn::module::{Module, Param, ParamId};
use burn::tensor::{DType, Device};

use super::{Machine, Parameters, Units};
use crate::error::{require_device, require_size};
use crate::examples::chunks;
use crate::primitives::{Portable, Primitives, Tuned};
use crate::{Error, Examples, Generator, Result};

/// A restricted Boltzmann machine with binary hidden units.
///
/// `E(v, h) = −bᵀv − cᵀh − vᵀWh`, and `p(v, h)` is proportional to `exp(−E)`.
///
/// Make one with [`RbmConfig`](super::RbmConfig). Every method takes a row for each example and
/// checks its shape and device. On an autodiff device, all but the sampling methods are
/// differentiable.
#[derive(Module, Debug)]
pub struct Rbm {
    weight: Param<Tensor<2>>,
    visible_bias: Param<Tensor<1>>,
    hidden_bias: Param<Tensor<1>>,
    #[module(skip)]
    units: Units,
}

/// Evaluates `$body` with the model and its `$input`s in the fastest form that keeps their graph
/// and their precision.
macro_rules! run {
    ($rbm:expr, |$machine:ident, $($input:ident),+| $body:expr) => {{
        let rbm: &Rbm = $rbm;
        let plain = rbm.weight().dtype() == DType::F32 $(&& !$input.is_autodiff())+;
        match Tuned::new(&rbm.device()).filter(|_| plain) {
            Some(ops) => {
                $(let $input = ops.load($input);)+
                let $machine = Machine::new(ops, rbm.units, rbm.tensors());
                $body
            }
            None => {
                let $machine = Machine::new(Portable::new(&rbm.device()), rbm.units, rbm.tensors());
                $body
            }
        }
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

    /// The numbers of units, `[visible, hidden]`.
    pub fn dims(&self) -> [usize; 2] {
        self.weight().dims()
    }

    /// The kind of the visible units.
    pub fn visible_units(&self) -> Units {
        self.units
    }

    /// The device that holds the parameters.
    pub fn device(&self) -> Device {
        self.weight().device()
    }

    /// `p(h = 1 | v) = σ(vW + c)`: the features of each row, `[rows, hidden]`.
    pub fn hidden_probs(&self, visible: Tensor<2>) -> Result<Tensor<2>> {
        let visible = self.accept_visible(visible)?;
        Ok(run!(self, |machine, visible| machine
            .ops
            .unload(&machine.hidden_probs(&visible))))
    }

    /// The mean of `v` given `h`, which for binary units is `σ(hWᵀ + b)`; `[rows, visible]`.
    pub fn visible_means(&self, hidden: Tensor<2>) -> Result<Tensor<2>> {
        let hidden = self.accept_hidden(hidden)?;
        Ok(run!(self, |machine, hidden| machine
            .ops
            .unload(&machine.visible_means(&hidden))))
    }

    /// The visible means given the hidden probabilities. Nothing is drawn.
    pub fn reconstruct(&self, visible: Tensor<2>) -> Result<Tensor<2>> {
        let visible = self.accept_visible(visible)?;
        Ok(run!(self, |machine, visible| {
            let hidden = machine.hidden_probs(&visible);
            machine.ops.unload(&machine.visible_means(&hidden))
        }))
    }

    /// `E(v, h)` for each pair of rows.
    pub fn energy(&self, visible: Tensor<2>, hidden: Tensor<2>) -> Result<Tensor<1>> {
        require_size("rows of hidden states", visible.dims()[0], hidden.dims()[0])?;
        let (visible, hidden) = (self.accept_visible(visible)?, self.accept_hidden(hidden)?);
        Ok(run!(self, |machine, visible, hidden| machine
            .energy(&visible, &hidden)))
    }

    /// `F(v) = −ln Σₕ exp(−E(v, h)) = −bᵀv − Σⱼ softplus(vW + c)ⱼ` for each row.
    /// A lower value means a likelier row.
    pub fn free_energy(&self, visible: Tensor<2>) -> Result<Tensor<1>> {
        let visible = self.accept_visible(visible)?;
        Ok(run!(self, |machine, visible| machine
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
        Ok(run!(&self.valid(), |machine, visible| {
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
        Ok(run!(&self.valid(), |machine, hidden| {
            machine.ops.unload(&machine.sample_visible(&hidden, noise))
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
        Ok(run!(&self.valid(), |machine, visible| {
            machine
                .ops
                .unload(&machine.gibbs(visible, steps, generator))
        }))
    }

    /// Checks that the data has the model's width, and only values that its units can take.
    pub fn check(&self, data: &dyn Examples) -> Result<()> {
        self.checked_chunks(data, 0)?
            .try_for_each(|chunk| chunk.map(drop))
    }

    /// [`chunks`] that have each passed [`check`](Self::check), for work that needs only one pass.
    pub(crate) fn checked_chunks(
        &self,
        data: &dyn Examples,
        width: usize,
    ) -> Result<impl Iterator<Item = Result<Tensor<2>>>> {
        require_size("columns", self.dims()[0], data.dims()[1])?;
        let mut first_row = 0;
        let chunks = chunks(data, width, &self.device().without_autodiff())?;
        Ok(chunks.map(move |chunk| {
            let chunk = chunk?;
            self.units.check(chunk.clone(), first_row)?;
            first_row += chunk.dims()[0];
            Ok(chunk)
        }))
    }

    pub(crate) fn accept_visible(&self, visible: Tensor<2>) -> Result<Tensor<2>> {
        self.accept(visible, "columns", self.dims()[0])
    }

    fn accept_hidden(&self, hidden: Tensor<2>) -> Result<Tensor<2>> {
        self.accept(hidden, "hidden units", self.dims()[1])
    }

    fn accept(&self, input: Tensor<2>, what: &'static str, width: usize) -> Result<Tensor<2>> {
        let [rows, columns] = input.dims();
        require_size(what, width, columns)?;
        if rows == 0 {
            return Err(Error::Empty);
        }
        require_device(&input.device(), &self.device())?;
        Ok(input.cast(self.weight().dtype()))
    }

    /// The caller has checked the shapes.
    pub(super) fn new(
        weight: Tensor<2>,
        visible_bias: Tensor<1>,
        hidden_bias: Tensor<1>,
        units: Units,
    ) -> Self {
        Self {
            weight: Param::from_tensor(weight.detach()),
            visible_bias: Param::from_tensor(visible_bias.detach()),
            hidden_bias: Param::from_tensor(hidden_bias.detach()),
            units,
        }
    }

    pub(crate) fn ids(&self) -> Parameters<ParamId> {
        Parameters {
            weight: self.weight.id,
            visible_bias: self.visible_bias.id,
            hidden_bias: self.hidden_bias.id,
        }
    }

    /// The parameters, with each bias as a matrix of one row.
    pub(crate) fn tensors(&self) -> Parameters<Tensor<2>> {
        Parameters {
            weight: self.weight(),
            visible_bias: self.visible_bias().unsqueeze(),
            hidden_bias: self.hidden_bias().unsqueeze(),
        }
    }

    /// The model in `f32` and outside any graph, for training and measuring.
    pub(crate) fn machine<P: Primitives>(&self, ops: P) -> Machine<P> {
        let tensors = self
            .tensors()
            .map(|tensor| tensor.without_autodiff().cast(DType::F32));
        Machine::new(ops, self.units, tensors)
    }

    /// The same module, down to its parameters' ids and autodiff state, with other values.
    pub(crate) fn with_tensors(self, tensors: Parameters<Tensor<2>>) -> Self {
        Self {
            weight: replace(self.weight, tensors.weight),
            visible_bias: replace(self.visible_bias, tensors.visible_bias.squeeze_dim(0)),
            hidden_bias: replace(self.hidden_bias, tensors.hidden_bias.squeeze_dim(0)),
            units: self.units,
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
