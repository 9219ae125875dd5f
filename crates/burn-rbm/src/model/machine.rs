//! The model's formulas, written once over the primitives.

use burn::Tensor;
use burn_rbm_kernels::Noise;

use super::{Conditional, Parameters};
use crate::Generator;
use crate::primitives::{Known, Primitives};

/// An [`Rbm`](super::Rbm) with its parameters in the form that the primitives `P` work on.
///
/// Its visible rows are those of [`load_rows`](Self::load_rows).
pub(crate) struct Machine<P: Primitives> {
    pub(crate) ops: P,
    pub(crate) layer: Conditional<P::Matrix>,
    /// The share of the hidden units that were present in training.
    pub(crate) keep_rate: f64,
    pub(crate) parameters: Parameters<P::Matrix>,
}

impl<P: Primitives> Machine<P> {
    pub(crate) fn new(
        ops: P,
        layer: Conditional<P::Matrix>,
        keep_rate: f64,
        tensors: Parameters<Tensor<2>>,
    ) -> Self {
        let parameters = tensors.map(|tensor| ops.load(tensor));
        Self {
            ops,
            layer,
            keep_rate,
            parameters,
        }
    }

    /// The same machine with other weights.
    pub(crate) fn with_weight(&self, weight: P::Matrix) -> Self {
        Self {
            ops: self.ops.clone(),
            layer: self.layer.clone(),
            keep_rate: self.keep_rate,
            parameters: Parameters {
                weight,
                ..self.parameters.clone()
            },
        }
    }

    /// See [`Rbm::mask_averaged`](super::Rbm::mask_averaged).
    pub(crate) fn mask_averaged(&self) -> Self {
        Self {
            keep_rate: 1.0,
            parameters: Parameters {
                hidden_bias: self.times_keep_rate(&self.parameters.hidden_bias),
                weight: self.times_keep_rate(&self.parameters.weight),
                ..self.parameters.clone()
            },
            ops: self.ops.clone(),
            layer: self.layer.clone(),
        }
    }

    /// The mean over dropout's masks of terms that each belong to a hidden unit.
    pub(crate) fn times_keep_rate(&self, terms: &P::Matrix) -> P::Matrix {
        match self.keep_rate {
            1.0 => terms.clone(),
            rate => self.ops.scale(terms.clone(), rate as f32),
        }
    }

    /// `[visible, hidden]`.
    pub(crate) fn dims(&self) -> [usize; 2] {
        self.ops.dims(&self.parameters.weight)
    }

    pub(crate) fn tensors(&self) -> Parameters<Tensor<2>> {
        self.parameters
            .as_ref()
            .map(|matrix| self.ops.unload(matrix))
    }

    /// Rows of hidden units.
    pub(crate) fn load(&self, hidden: Tensor<2>) -> P::Matrix {
        self.ops.load(hidden)
    }

    /// Rows of data as the formulas take them, which changes the [Gaussian](super::Gaussians) units.
    pub(crate) fn load_rows(&self, rows: Tensor<2>) -> P::Matrix {
        self.layer.encode(&self.ops, self.ops.load(rows))
    }

    /// The inverse of [`load_rows`](Self::load_rows).
    pub(crate) fn unload_rows(&self, rows: P::Matrix) -> Tensor<2> {
        self.ops.unload(&self.layer.decode(&self.ops, rows))
    }

    /// `V·W`.
    pub(crate) fn up(&self, visible: &P::Matrix) -> P::Matrix {
        self.ops.up(visible, &self.parameters.weight)
    }

    /// `H·Wᵀ`.
    pub(crate) fn down(&self, hidden: &P::Matrix) -> P::Matrix {
        self.ops.down(hidden, &self.parameters.weight)
    }

    /// The hidden probabilities for a projection `V·W`.
    pub(crate) fn activate(&self, projection: P::Matrix) -> P::Matrix {
        self.ops.logistic(projection, &self.parameters.hidden_bias)
    }

    pub(crate) fn hidden_probs(&self, visible: &P::Matrix) -> P::Matrix {
        self.hidden_probs_near(visible, None)
    }

    /// [`hidden_probs`](Self::hidden_probs), for rows that may be much like the `known` ones.
    pub(crate) fn hidden_probs_near(
        &self,
        visible: &P::Matrix,
        known: Option<Known<'_, P::Matrix>>,
    ) -> P::Matrix {
        let Parameters {
            weight,
            hidden_bias,
            ..
        } = &self.parameters;
        self.ops.up_logistic(visible, weight, hidden_bias, known)
    }

    /// The projection `V·W`, the hidden probabilities, and a draw from them.
    pub(crate) fn respond(&self, visible: &P::Matrix, noise: Noise) -> [P::Matrix; 3] {
        let Parameters {
            weight,
            hidden_bias,
            ..
        } = &self.parameters;
        self.ops.up_and_draw(visible, weight, hidden_bias, noise)
    }

    pub(crate) fn visible_means(&self, hidden: &P::Matrix) -> P::Matrix {
        self.layer
            .means(&self.ops, self.down(hidden), &self.parameters.visible_bias)
    }

    /// What hidden probabilities send down, on average over dropout's masks.
    pub(crate) fn expected_down(&self, probs: &P::Matrix) -> P::Matrix {
        match self.keep_rate {
            1.0 => self.down(probs),
            rate => self.ops.scale(self.down(probs), rate as f32),
        }
    }

    pub(crate) fn reconstruction(&self, probs: &P::Matrix) -> P::Matrix {
        (self.layer).means(
            &self.ops,
            self.expected_down(probs),
            &self.parameters.visible_bias,
        )
    }

    pub(crate) fn sample_hidden(&self, visible: &P::Matrix, noise: Noise) -> P::Matrix {
        (self.ops).draw(self.up(visible), 1.0, &self.parameters.hidden_bias, noise)
    }

    pub(crate) fn sample_visible(&self, hidden: &P::Matrix, noise: Noise) -> P::Matrix {
        let Parameters {
            weight,
            visible_bias,
            ..
        } = &self.parameters;
        match self.layer.is_binary() {
            true => self.ops.down_draw(hidden, weight, visible_bias, noise),
            false => (self.layer).draw(&self.ops, self.visible_means(hidden), noise),
        }
    }

    pub(crate) fn gibbs(
        &self,
        visible: P::Matrix,
        steps: usize,
        generator: &mut Generator,
    ) -> P::Matrix {
        (0..steps).fold(visible, |visible, _| {
            let hidden = self.sample_hidden(&visible, generator.noise());
            self.sample_visible(&hidden, generator.noise())
        })
    }

    /// The terms of the energy that hold no hidden unit.
    pub(crate) fn visible_energy(&self, visible: &P::Matrix) -> Tensor<1> {
        let (ops, bias) = (&self.ops, &self.parameters.visible_bias);
        let linear = -ops.row_dots(visible, bias);
        match self.layer.gaussians() {
            Some(gaussians) => {
                linear + gaussians.quadratic(ops, visible) + gaussians.completion(ops, bias)
            }
            None => linear,
        }
    }

    pub(crate) fn energy(&self, visible: &P::Matrix, hidden: &P::Matrix) -> Tensor<1> {
        let Self {
            ops, parameters, ..
        } = self;
        self.visible_energy(visible)
            - ops.row_dots(hidden, &parameters.hidden_bias)
            - ops.row_dots(&self.up(visible), hidden)
    }

    /// The free energy of `visible`, whose `projection` is `V·W`, in the
    /// [`mask_averaged`](Self::mask_averaged) machine.
    pub(crate) fn free_energy(&self, visible: &P::Matrix, projection: &P::Matrix) -> Tensor<1> {
        let projection = self.times_keep_rate(projection);
        let bias = self.times_keep_rate(&self.parameters.hidden_bias);
        self.visible_energy(visible) - self.ops.softplus_sums(&projection, &bias)
    }
}
