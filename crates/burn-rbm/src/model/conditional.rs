//! The distribution of a layer, given what the other layer sends it.

use burn::Tensor;
use burn::tensor::DType;
use burn_rbm_kernels::Noise;

use super::{Gaussians, Standardization, VisibleLayer};
use crate::primitives::Primitives;

/// A layer's units, with what their distribution needs in the form `M`.
#[derive(Clone)]
pub(crate) struct Conditional<M> {
    units: VisibleLayer,
    gaussians: Option<Gaussians<M>>,
}

impl<M: Clone> Conditional<M> {
    pub(crate) fn new(units: VisibleLayer, gaussians: Option<Gaussians<M>>) -> Self {
        Self { units, gaussians }
    }

    /// Units whose Gaussian ones, if `scaling` says there are any, have the variance 1.
    pub(crate) fn standardized<P: Primitives<Matrix = M>>(
        ops: &P,
        units: VisibleLayer,
        scaling: Option<&Standardization>,
        dtype: DType,
    ) -> Self {
        let gaussians = scaling.map(|scaling| {
            let device = ops.device().clone().without_autodiff();
            let logs = Tensor::zeros([1, units.width()], (&device, dtype));
            Gaussians::new(ops, &units, logs, scaling.rows(units.width()))
        });
        Self { units, gaussians }
    }

    /// Rows as the formulas take them, which changes the [`Gaussians`].
    pub(crate) fn encode<P: Primitives<Matrix = M>>(&self, ops: &P, rows: M) -> M {
        match &self.gaussians {
            Some(gaussians) => gaussians.encode(ops, rows),
            None => rows,
        }
    }

    /// The inverse of [`encode`](Self::encode).
    pub(crate) fn decode<P: Primitives<Matrix = M>>(&self, ops: &P, rows: M) -> M {
        match &self.gaussians {
            Some(gaussians) => gaussians.decode(ops, rows),
            None => rows,
        }
    }

    pub(crate) fn units(&self) -> &VisibleLayer {
        &self.units
    }

    pub(crate) fn gaussians(&self) -> Option<&Gaussians<M>> {
        self.gaussians.as_ref()
    }

    /// Replaces the Gaussian units, if there are any.
    pub(crate) fn change_gaussians(&mut self, change: impl FnOnce(Gaussians<M>) -> Gaussians<M>) {
        self.gaussians = self.gaussians.take().map(change);
    }

    pub(crate) fn is_binary(&self) -> bool {
        self.gaussians.is_none() && self.units.groups().is_empty()
    }

    pub(crate) fn means<P: Primitives<Matrix = M>>(&self, ops: &P, inputs: M, bias: &M) -> M {
        let discrete = |inputs, bias: &M| match self.units.groups() {
            [] => ops.logistic(inputs, bias),
            groups => ops.grouped_means(inputs, bias, groups),
        };
        let Some(gaussians) = &self.gaussians else {
            return discrete(inputs, bias);
        };
        let others = (gaussians.others_bias(ops, bias)).map(|bias| discrete(inputs.clone(), &bias));
        let means = gaussians.means(ops, inputs, bias);
        match others {
            Some(others) => ops.add_scaled(means, &others, 1.0),
            None => means,
        }
    }

    /// Draws the binary and categorical units, and leaves the Gaussian ones as they are.
    pub(crate) fn draw_discrete<P: Primitives<Matrix = M>>(
        &self,
        ops: &P,
        means: M,
        noise: Noise,
    ) -> M {
        let discrete = |means| match self.units.groups() {
            [] => ops.bernoulli(means, noise),
            groups => ops.grouped_draw(means, groups, noise),
        };
        let Some(gaussians) = &self.gaussians else {
            return discrete(&means);
        };
        match gaussians.others_part(ops, &means) {
            Some(others) => {
                let states = discrete(&others);
                ops.add_scaled(ops.add_scaled(means, &others, -1.0), &states, 1.0)
            }
            None => means,
        }
    }

    pub(crate) fn draw<P: Primitives<Matrix = M>>(&self, ops: &P, means: M, noise: Noise) -> M {
        let states = self.draw_discrete(ops, means, noise);
        match &self.gaussians {
            Some(gaussians) => gaussians.draw(ops, states, noise),
            None => states,
        }
    }

    /// A draw from the means for `scale·inputs`.
    pub(crate) fn sample<P: Primitives<Matrix = M>>(
        &self,
        ops: &P,
        inputs: M,
        scale: f32,
        bias: &M,
        noise: Noise,
    ) -> M {
        match self.is_binary() {
            true => ops.draw(inputs, scale, bias, noise),
            false => self.draw(ops, self.means(ops, ops.scale(inputs, scale), bias), noise),
        }
    }

    /// For each row, `ln Σᵥ exp(vᵀ(inputs + bias))` over the layer's states. For Gaussian units
    /// that is an integral, with their quadratic term.
    pub(crate) fn log_sums<P: Primitives<Matrix = M>>(
        &self,
        ops: &P,
        inputs: &M,
        bias: &M,
    ) -> Tensor<1> {
        let discrete = |bias: &M| match self.units.groups() {
            [] => ops.softplus_sums(inputs, bias),
            groups => ops.grouped_log_sums(inputs, bias, groups),
        };
        let Some(gaussians) = &self.gaussians else {
            return discrete(bias);
        };
        let integrals = gaussians.log_integrals(ops, inputs, bias);
        match gaussians.others_bias(ops, bias) {
            Some(bias) => integrals + discrete(&bias),
            None => integrals,
        }
    }

    /// For each row, `−ln p(visible)`.
    pub(crate) fn cross_entropy<P: Primitives<Matrix = M>>(
        &self,
        ops: &P,
        visible: &M,
        inputs: &M,
        bias: &M,
    ) -> Tensor<1> {
        let linear = self.log_sums(ops, inputs, bias)
            - ops.row_dots(visible, inputs)
            - ops.row_dots(visible, bias);
        match &self.gaussians {
            Some(gaussians) => linear + gaussians.quadratic(ops, visible),
            None => linear,
        }
    }
}
