//! The model's formulas, written once over its layers.

use burn::Tensor;
use burn_rbm_kernels::Noise;

use super::{Parameters, Sweeper};
use crate::batch::Rows;
use crate::layer::{Layer, Response};
use crate::primitives::{Known, Primitives};
use crate::state::State;
use crate::tensors::tensor;
use crate::{Generator, Result, Units};

/// An [`Rbm`](super::Rbm) with its parameters in the form that the primitives `P` work on.
///
/// Its visible states are those of [`load_rows`](Self::load_rows).
#[derive(Clone)]
pub(crate) struct Machine<P: Primitives> {
    pub(crate) ops: P,
    pub(crate) visible: Layer<P>,
    pub(crate) hidden: Layer<P>,
    pub(crate) weight: P::Matrix,
    /// The share of the hidden units that were present in training.
    pub(crate) keep_rate: f64,
}

impl<P: Primitives> Machine<P> {
    /// `V·W`: the hidden units' inputs.
    pub(crate) fn up(&self, visible: &P::Matrix) -> P::Matrix {
        self.ops.up(visible, &self.weight)
    }

    /// `H·Wᵀ`: the visible units' inputs.
    pub(crate) fn down(&self, hidden: &P::Matrix) -> P::Matrix {
        self.ops.down(hidden, &self.weight)
    }

    pub(crate) fn hidden_means(&self, visible: &P::Matrix) -> P::Matrix {
        self.hidden.means_up(visible, &self.weight, None)
    }

    pub(crate) fn visible_means(&self, hidden: &P::Matrix) -> P::Matrix {
        self.visible.means(self.down(hidden))
    }

    pub(crate) fn sample_hidden(&self, visible: &P::Matrix, noise: Noise) -> P::Matrix {
        self.hidden.draw(self.up(visible), noise)
    }

    pub(crate) fn sample_visible(&self, hidden: &P::Matrix, noise: Noise) -> P::Matrix {
        self.visible.draw_down(hidden, &self.weight, noise)
    }

    /// The hidden units' inputs, their means and a draw. What is `known` of similar rows may spare work.
    pub(crate) fn respond(
        &self,
        visible: &P::Matrix,
        known: Option<Known<'_, P::Matrix>>,
        noise: Noise,
    ) -> Response<P::Matrix> {
        self.hidden.respond(visible, &self.weight, known, noise)
    }

    pub(crate) fn gibbs(
        &self,
        visible: P::Matrix,
        steps: usize,
        generator: &mut Generator,
    ) -> P::Matrix {
        let mut sweeper = Sweeper::new(self, self.ops.dims(&visible)[0], steps);
        (0..steps).fold(visible, |visible, _| {
            let hidden = sweeper.sample_hidden(&visible, generator.noise());
            sweeper.sample_visible(&hidden, generator.noise())
        })
    }

    /// The terms of the energy that hold no hidden unit.
    pub(crate) fn visible_energy(&self, visible: &P::Matrix) -> Tensor<1> {
        let energy = self.visible.energy(visible);
        self.visible.offset().into_iter().fold(energy, Tensor::add)
    }

    pub(crate) fn energy(&self, visible: &P::Matrix, hidden: &P::Matrix) -> Tensor<1> {
        let coupling = self.ops.row_dots(&self.up(visible), hidden);
        self.visible_energy(visible) + self.hidden.energy(hidden) - coupling
    }

    /// The free energy of `visible`, whose `projection` is `V·W`, in the
    /// [`mask_averaged`](Self::mask_averaged) machine.
    pub(crate) fn free_energy(&self, visible: &P::Matrix, projection: &P::Matrix) -> Tensor<1> {
        let inputs = self.times_keep_rate(projection);
        self.visible_energy(visible) - self.averaged_hidden().log_partition(&inputs)
    }

    /// Each row's free energy and hidden means.
    pub(crate) fn infer(&self, visible: &P::Matrix) -> (Tensor<1>, P::Matrix) {
        let projection = self.up(visible);
        let free_energy = self.free_energy(visible, &projection);
        (free_energy, self.hidden.means(projection))
    }

    /// What hidden means send down, on average over dropout's masks.
    pub(crate) fn expected_down(&self, hidden: &P::Matrix) -> P::Matrix {
        match self.keep_rate {
            1.0 => self.down(hidden),
            rate => self.ops.scale(self.down(hidden), rate as f32),
        }
    }

    pub(crate) fn reconstruction(&self, hidden: &P::Matrix) -> P::Matrix {
        self.visible.means(self.expected_down(hidden))
    }

    /// See [`Rbm::mask_averaged`](super::Rbm::mask_averaged).
    pub(crate) fn mask_averaged(&self) -> Self {
        Self {
            keep_rate: 1.0,
            hidden: self.averaged_hidden(),
            weight: self.times_keep_rate(&self.weight),
            ..self.clone()
        }
    }

    /// The mean over dropout's masks of terms that each belong to a hidden unit.
    pub(crate) fn times_keep_rate(&self, terms: &P::Matrix) -> P::Matrix {
        match self.keep_rate {
            1.0 => terms.clone(),
            rate => self.ops.scale(terms.clone(), rate as f32),
        }
    }

    fn averaged_hidden(&self) -> Layer<P> {
        self.hidden
            .with_bias(self.times_keep_rate(&self.hidden.bias))
    }
}

/// The way to and from tensors.
impl<P: Primitives> Machine<P> {
    /// `[visible, hidden]`.
    pub(crate) fn dims(&self) -> [usize; 2] {
        self.ops.dims(&self.weight)
    }

    /// Rows of hidden units.
    pub(crate) fn load(&self, hidden: Tensor<2>) -> P::Matrix {
        self.ops.load(hidden)
    }

    /// The inverse of [`load`](Self::load).
    pub(crate) fn unload(&self, hidden: &P::Matrix) -> Tensor<2> {
        self.ops.unload(hidden)
    }

    /// Rows of data as visible states.
    pub(crate) fn load_rows(&self, rows: Tensor<2>) -> P::Matrix {
        self.visible.encode(self.ops.load(rows))
    }

    /// The same from row-major values.
    pub(crate) fn load_values(&self, values: Vec<f32>) -> P::Matrix {
        let [width, _] = self.dims();
        let dims = [values.len() / width, width];
        self.load_rows(tensor(values, dims, self.ops.device()))
    }

    /// The same from a batch's rows, with zeros in any gaps.
    pub(crate) fn load_batch(&self, rows: Rows) -> P::Matrix {
        self.visible.encode(self.ops.load_batch(rows))
    }

    /// The inverse of [`load_rows`](Self::load_rows).
    pub(crate) fn unload_rows(&self, states: P::Matrix) -> Tensor<2> {
        self.ops.unload(&self.visible.decode(states))
    }

    pub(crate) fn parameters(&self) -> Parameters<&P::Matrix> {
        Parameters {
            weight: &self.weight,
            visible_bias: &self.visible.bias,
            hidden_bias: &self.hidden.bias,
            visible_shape: self.visible.shape.as_ref(),
            hidden_shape: self.hidden.shape.as_ref(),
        }
    }

    pub(crate) fn parameters_mut(&mut self) -> Parameters<&mut P::Matrix> {
        Parameters {
            weight: &mut self.weight,
            visible_bias: &mut self.visible.bias,
            hidden_bias: &mut self.hidden.bias,
            visible_shape: self.visible.shape.as_mut(),
            hidden_shape: self.hidden.shape.as_mut(),
        }
    }

    /// The parameters' paths in the module.
    pub(crate) fn names(&self) -> Parameters<&'static str> {
        let visible_shape = match self.visible.layout().has(Units::Gaussian) {
            true => "log_variance",
            false => "visible_shape",
        };
        Parameters {
            weight: "weight",
            visible_bias: "visible_bias",
            hidden_bias: "hidden_bias",
            visible_shape: Some(visible_shape),
            hidden_shape: Some("hidden_shape"),
        }
    }

    pub(crate) fn tensors(&self) -> Parameters<Tensor<2>> {
        self.parameters().map(|matrix| self.ops.unload(matrix))
    }

    /// The same units with other `parameters`.
    pub(crate) fn with_parameters(&self, parameters: Parameters<P::Matrix>) -> Self {
        let mut machine = self.clone();
        for (own, new) in machine.parameters_mut().zip(parameters).all() {
            *own = new;
        }
        machine.visible.refresh_laws();
        machine.hidden.refresh_laws();
        machine
    }

    pub(crate) fn save(&self, state: &mut State) {
        for (name, matrix) in self.names().zip(self.parameters()).all() {
            state.put_matrix(name, &self.ops, matrix);
        }
    }

    /// The parameters that a machine of the same units has [saved](Self::save).
    pub(crate) fn saved(&self, state: &State) -> Result<Parameters<Tensor<2>>> {
        let own = self.names().zip(self.parameters());
        own.try_map(|(name, like)| state.shaped(name, self.ops.dims(like), self.ops.device()))
    }
}
