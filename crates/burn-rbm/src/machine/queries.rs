//! What an [`Rbm`] makes of rows.

use burn::Tensor;
use burn::module::Module;

use super::Rbm;
use crate::batch::Rows;
use crate::error::{require_device, require_size};
use crate::layer::Values;
use crate::primitives::{Primitives, Tuned, with_primitives};
use crate::{BaseRates, Error, Examples, Generator, Result};

/// Evaluates `$body` with the model and its `$input`s in the fastest form that keeps their graph
/// and their precision. Each input comes with the method that loads it.
macro_rules! run {
    ($rbm:expr, |$machine:ident, $($input:ident: $load:ident),+| $body:expr) => {{
        let rbm: &Rbm = $rbm;
        with_primitives!(rbm.tuned_for(&[$(&$input),+]), or &rbm.device(), |ops| {
            let $machine = rbm.machine_with(ops, rbm.visible_layer(), rbm.tensors());
            $(let $input = $machine.$load($input);)+
            $body
        })
    }};
}

impl Rbm {
    /// `p(h = 1 | v) = σ(vW + c)`: the features of each row, `[rows, hidden]`. For hidden units
    /// of another type they are the means.
    pub fn hidden_probs(&self, visible: Tensor<2>) -> Result<Tensor<2>> {
        let visible = self.accept_visible(visible)?;
        Ok(run!(self, |machine, visible: load_rows| {
            machine.unload(&machine.hidden_means(&visible))
        }))
    }

    /// The mean of `v` given `h`, which for binary units is `σ(hWᵀ + b)`; `[rows, visible]`.
    pub fn visible_means(&self, hidden: Tensor<2>) -> Result<Tensor<2>> {
        let hidden = self.accept_hidden(hidden)?;
        Ok(run!(self, |machine, hidden: load| machine
            .unload_rows(machine.reconstruction(&hidden))))
    }

    /// The visible means given the hidden probabilities. Nothing is drawn.
    pub fn reconstruct(&self, visible: Tensor<2>) -> Result<Tensor<2>> {
        let visible = self.accept_visible(visible)?;
        Ok(run!(self, |machine, visible: load_rows| {
            let hidden = machine.hidden_means(&visible);
            machine.unload_rows(machine.reconstruction(&hidden))
        }))
    }

    /// `E(v, h)` for each pair of rows.
    pub fn energy(&self, visible: Tensor<2>, hidden: Tensor<2>) -> Result<Tensor<1>> {
        require_size("rows of hidden states", visible.dims()[0], hidden.dims()[0])?;
        let visible = self.accept_visible(visible)?;
        let hidden = self.accept_hidden(hidden)?;
        Ok(run!(self, |machine, visible: load_rows, hidden: load| {
            machine.mask_averaged().energy(&visible, &hidden)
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
        let visible = self.accept_visible(visible)?.without_autodiff();
        let noise = generator.noise();
        Ok(run!(&self.valid(), |machine, visible: load_rows| {
            let machine = machine.mask_averaged();
            machine.ops.unload(&machine.sample_hidden(&visible, noise))
        }))
    }

    /// Draws `v` from `p(v | h)`.
    pub fn sample_visible(
        &self,
        hidden: Tensor<2>,
        generator: &mut Generator,
    ) -> Result<Tensor<2>> {
        let hidden = self.accept_hidden(hidden)?.without_autodiff();
        let noise = generator.noise();
        Ok(run!(&self.valid(), |machine, hidden: load| {
            machine.unload_rows(machine.mask_averaged().sample_visible(&hidden, noise))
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
            machine.unload_rows(machine.mask_averaged().gibbs(visible, steps, generator))
        }))
    }

    /// Checks that the data has the model's width, and only values that its units can take.
    pub fn check(&self, data: &dyn Examples) -> Result<()> {
        self.visible_layer()
            .check(data, Values::Means, &self.device())
    }

    /// The model of `data` in which this model's visible variables are independent.
    pub fn base_rates(&self, data: &dyn Examples) -> Result<BaseRates> {
        BaseRates::fit(self.visible_layer(), data, &self.device())
    }

    /// Chunks of rows, of a size that suits the model.
    pub(crate) fn checked_batches<'a>(
        &'a self,
        data: &'a dyn Examples,
        wanted: Values,
    ) -> Result<impl Iterator<Item = Result<Rows>> + use<'a>> {
        self.layer
            .checked_batches(data, wanted, self.dims()[1], &self.device())
    }

    /// The kernels, unless they would lose the precision of the model or the graph of an input.
    pub(crate) fn tuned_for(&self, inputs: &[&Tensor<2>]) -> Option<Tuned> {
        Tuned::keeping(&self.weight(), inputs)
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
        accept(input, what, width, &self.weight())
    }
}

/// The `input` in the precision of `weight`, if it is on its device and has rows of this `width`.
pub(crate) fn accept(
    input: Tensor<2>,
    what: &'static str,
    width: usize,
    weight: &Tensor<2>,
) -> Result<Tensor<2>> {
    let [rows, columns] = input.dims();
    require_size(what, width, columns)?;
    if rows == 0 {
        return Err(Error::Empty);
    }
    require_device(&input.device(), &weight.device())?;
    Ok(input.cast(weight.dtype()))
}
