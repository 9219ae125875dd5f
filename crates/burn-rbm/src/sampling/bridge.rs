//! The distributions between independent columns and a model, which annealing and tempering cross.
//!
//! At the inverse temperature `β`, with the hidden units summed out,
//! `ln f(v) = −(1 − β)·E₀(v) − β·E(v) + Σⱼ Γ(β·(vW + c)ⱼ)`. Here `E` is the energy of the model's
//! visible layer alone, and `E₀` that of the base. So `f` is the base at 0, and the RBM at 1.

use burn::Tensor;
use burn_rbm_kernels::Noise;

use crate::BaseRates;
use crate::layer::Layer;
use crate::machine::{Machine, Sweeper};
use crate::primitives::Primitives;
use crate::tensors::total;

pub(crate) struct Bridge<'a, P: Primitives> {
    pub(crate) machine: &'a Machine<P>,
    /// The visible layer at `β = 0`.
    base: Layer<P>,
    /// The model's visible bias less the base's.
    shift: P::Matrix,
    curvatures: Option<Curvatures<P::Matrix>>,
    sweeper: Sweeper<'a, P>,
}

/// The factors of `x²/2` in the visible potential.
struct Curvatures<M> {
    base: Tensor<2>,
    model: Tensor<2>,
    /// The model's less the base's.
    shift: M,
}

impl<'a, P: Primitives> Bridge<'a, P> {
    /// Without `rates`, it starts from the model without its weights.
    pub(crate) fn new(machine: &'a Machine<P>, rates: Option<&BaseRates>) -> Self {
        let Machine { ops, visible, .. } = machine;
        let base = rates.map_or_else(|| visible.clone(), |rates| rates.in_terms_of(visible));
        let ends = base.curvatures().zip(visible.curvatures());
        Self {
            machine,
            shift: ops.add_scaled(visible.bias.clone(), &base.bias, -1.0),
            curvatures: ends.map(|(base, model)| Curvatures {
                base: base.clone(),
                model: model.clone(),
                shift: ops.load(model.clone() - base.clone()),
            }),
            base,
            sweeper: Sweeper::for_many_steps(machine),
        }
    }

    /// For a new set of chains.
    pub(crate) fn sweeper(&self) -> Sweeper<'a, P> {
        self.sweeper.clone()
    }

    /// `ln Σ f` at `β = 0`, less the constant by which `ln f` at 1 exceeds `−F`.
    pub(crate) fn base_log_z(&self) -> f64 {
        let Machine { ops, hidden, .. } = self.machine;
        let [visible_zeros, hidden_zeros] = self.machine.dims().map(|units| ops.zeros([1, units]));
        let of_visible = total(self.base.log_partition(&visible_zeros));
        let of_hidden = total(hidden.tempered(0.0).log_partition(&hidden_zeros));
        of_visible + of_hidden - self.machine.visible.offset().map_or(0.0, total)
    }

    /// For each row, `ln f` at `to` less `ln f` at `from`.
    pub(crate) fn rise(
        &self,
        visible: &P::Matrix,
        projection: &P::Matrix,
        [from, to]: [f32; 2],
    ) -> Tensor<1> {
        let Machine { ops, hidden, .. } = self.machine;
        let rise = hidden.rises([visible, &self.shift], projection, [from, to]);
        let Some(Curvatures { shift, .. }) = &self.curvatures else {
            return rise;
        };
        rise - ops.row_dots(&ops.multiply(visible, shift), visible) * (0.5 * (to - from))
    }

    /// Visible states from the base.
    pub(crate) fn draw_base(&self, chains: usize, noise: Noise) -> P::Matrix {
        let [width, _] = self.machine.dims();
        self.base
            .draw(self.machine.ops.zeros([chains, width]), noise)
    }

    /// Hidden states, given the visible ones with this `projection`.
    pub(crate) fn draw_hidden(&self, projection: P::Matrix, beta: f32, noise: Noise) -> P::Matrix {
        self.machine
            .hidden
            .tempered(beta)
            .draw_scaled(projection, beta, noise)
    }

    /// Visible states, given the hidden ones that send these `inputs`.
    pub(crate) fn draw_visible(&self, inputs: P::Matrix, beta: f32, noise: Noise) -> P::Matrix {
        self.visible_at(beta).draw_scaled(inputs, beta, noise)
    }

    /// Under the model itself.
    pub(crate) fn visible_means(&self, hidden: &P::Matrix) -> P::Matrix {
        self.machine.visible.means(self.sweeper().down(hidden))
    }

    fn visible_at(&self, beta: f32) -> Layer<P> {
        let Machine { ops, visible, .. } = self.machine;
        if beta == 1.0 {
            return visible.clone();
        }
        let layer = visible.with_bias(ops.add_scaled(self.base.bias.clone(), &self.shift, beta));
        match &self.curvatures {
            Some(Curvatures { base, model, .. }) => {
                layer.with_curvatures(&(base.clone() * (1.0 - beta) + model.clone() * beta))
            }
            None => layer,
        }
    }
}
