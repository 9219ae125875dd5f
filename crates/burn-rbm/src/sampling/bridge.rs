//! The distributions between the base rates and a model, which annealing and tempering cross.
//!
//! At the inverse temperature `β`, with `a` the base rates' biases and the hidden units summed out,
//! `ln f(v) = aᵀv + β·(b − a)ᵀv + Σⱼ softplus(β·(vW + c)ⱼ)`. That is the base-rate model at 0 and
//! the RBM at 1.
//!
//! The Gaussian units' quadratic term moves along the same line, from the base's to the model's. So
//! the chains start as wide as the data, however small a variance the model has learned.

use std::borrow::Cow;

use burn::Tensor;
use burn_rbm_kernels::Noise;

use super::base::Base;
use crate::BaseRates;
use crate::model::{Conditional, Machine};
use crate::primitives::Primitives;

pub(crate) struct Bridge<'a, P: Primitives> {
    pub(crate) machine: &'a Machine<P>,
    pub(crate) base_log_z: f64,
    transposed: Option<P::Matrix>,
    base: P::Matrix,
    /// `b − a`.
    shift: P::Matrix,
    curvatures: Option<Curvatures<P::Matrix>>,
}

/// The factors of `u²/2` in the Gaussian units' energy.
struct Curvatures<M> {
    base: Tensor<2>,
    model: Tensor<2>,
    /// The model's less the base's.
    shift: M,
}

impl<'a, P: Primitives> Bridge<'a, P> {
    pub(crate) fn new(machine: &'a Machine<P>, rates: &BaseRates) -> Self {
        let ops = &machine.ops;
        let Base {
            biases,
            curvatures,
            log_z,
        } = Base::new(machine, rates);
        let base = ops.load(biases);
        Self {
            curvatures: (curvatures.zip(machine.layer.gaussians())).map(|(base, gaussians)| {
                let model = gaussians.variances.clone();
                Curvatures {
                    shift: ops.load(model.clone() - base.clone()),
                    base,
                    model,
                }
            }),
            shift: ops.add_scaled(machine.parameters.visible_bias.clone(), &base, -1.0),
            base_log_z: log_z,
            transposed: None,
            machine,
            base,
        }
    }

    /// Keeps `Wᵀ`, which pays when the weights stay as they are for many steps.
    pub(crate) fn for_many_steps(self) -> Self {
        let transposed = Some((self.machine.ops).transposed(&self.machine.parameters.weight));
        Self { transposed, ..self }
    }

    /// For each row, `ln f` at `to` less `ln f` at `from`.
    pub(crate) fn rise(
        &self,
        visible: &P::Matrix,
        projection: &P::Matrix,
        [from, to]: [f32; 2],
    ) -> Tensor<1> {
        let Machine {
            ops, parameters, ..
        } = self.machine;
        let mut slope = ops.row_dots(visible, &self.shift);
        if let Some(Curvatures { shift, .. }) = &self.curvatures {
            slope = slope - ops.row_dots(&ops.multiply(visible, shift), visible) * 0.5;
        }
        slope * (to - from) + ops.softplus_gains(projection, &parameters.hidden_bias, [from, to])
    }

    /// Visible states from the base rates.
    pub(crate) fn draw_base(&self, chains: usize, noise: Noise) -> P::Matrix {
        let (ops, layer) = (&self.machine.ops, self.layer(0.0));
        let means = layer.means(ops, ops.zeros([chains, self.machine.dims()[0]]), &self.base);
        layer.draw(ops, means, noise)
    }

    /// Hidden states, given the visible ones with this `projection`.
    pub(crate) fn draw_hidden(&self, projection: P::Matrix, beta: f32, noise: Noise) -> P::Matrix {
        let ops = &self.machine.ops;
        let bias = ops.scale(self.machine.parameters.hidden_bias.clone(), beta);
        ops.draw(projection, beta, &bias, noise)
    }

    pub(crate) fn draw_visible(&self, hidden: &P::Matrix, beta: f32, noise: Noise) -> P::Matrix {
        let ops = &self.machine.ops;
        let bias = ops.add_scaled(self.base.clone(), &self.shift, beta);
        (self.layer(beta)).sample(ops, self.down(hidden), beta, &bias, noise)
    }

    /// Under the model itself.
    pub(crate) fn visible_means(&self, hidden: &P::Matrix) -> P::Matrix {
        let Machine {
            ops,
            layer,
            parameters,
            ..
        } = self.machine;
        layer.means(ops, self.down(hidden), &parameters.visible_bias)
    }

    fn down(&self, hidden: &P::Matrix) -> P::Matrix {
        match &self.transposed {
            Some(transposed) => self.machine.ops.up(hidden, transposed),
            None => self.machine.down(hidden),
        }
    }

    /// The visible units at the inverse temperature `beta`.
    fn layer(&self, beta: f32) -> Cow<'_, Conditional<P::Matrix>> {
        let mut layer = Cow::Borrowed(&self.machine.layer);
        if let Some(Curvatures { base, model, .. }) =
            self.curvatures.as_ref().filter(|_| beta < 1.0)
        {
            let curvatures = base.clone() * (1.0 - beta) + model.clone() * beta;
            (layer.to_mut())
                .change_gaussians(|units| units.with_curvatures(&self.machine.ops, &curvatures));
        }
        layer
    }
}
