//! The model's formulas, written once over the primitives.

use burn::Tensor;
use burn_rbm_kernels::Noise;

use super::Units;
use crate::Generator;
use crate::primitives::Primitives;

/// Something for each of the model's parameters: its value, its gradient, its velocity.
#[derive(Clone, Debug)]
pub(crate) struct Parameters<T> {
    pub(crate) weight: T,
    pub(crate) visible_bias: T,
    pub(crate) hidden_bias: T,
}

impl<T> Parameters<T> {
    pub(crate) fn map<U>(self, mut change: impl FnMut(T) -> U) -> Parameters<U> {
        Parameters {
            weight: change(self.weight),
            visible_bias: change(self.visible_bias),
            hidden_bias: change(self.hidden_bias),
        }
    }

    pub(crate) fn zip<U>(self, other: Parameters<U>) -> Parameters<(T, U)> {
        Parameters {
            weight: (self.weight, other.weight),
            visible_bias: (self.visible_bias, other.visible_bias),
            hidden_bias: (self.hidden_bias, other.hidden_bias),
        }
    }

    pub(crate) fn as_ref(&self) -> Parameters<&T> {
        Parameters {
            weight: &self.weight,
            visible_bias: &self.visible_bias,
            hidden_bias: &self.hidden_bias,
        }
    }

    pub(crate) fn as_mut(&mut self) -> Parameters<&mut T> {
        Parameters {
            weight: &mut self.weight,
            visible_bias: &mut self.visible_bias,
            hidden_bias: &mut self.hidden_bias,
        }
    }

    pub(crate) fn into_array(self) -> [T; 3] {
        [self.weight, self.visible_bias, self.hidden_bias]
    }
}

/// An [`Rbm`](super::Rbm) with its parameters in the form that the primitives `P` work on.
pub(crate) struct Machine<P: Primitives> {
    pub(crate) ops: P,
    pub(crate) units: Units,
    pub(crate) parameters: Parameters<P::Matrix>,
}

impl<P: Primitives> Machine<P> {
    pub(crate) fn new(ops: P, units: Units, tensors: Parameters<Tensor<2>>) -> Self {
        let parameters = tensors.map(|tensor| ops.load(tensor));
        Self {
            ops,
            units,
            parameters,
        }
    }

    pub(crate) fn tensors(&self) -> Parameters<Tensor<2>> {
        self.parameters
            .as_ref()
            .map(|matrix| self.ops.unload(matrix))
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
        self.activate(self.up(visible))
    }

    pub(crate) fn visible_means(&self, hidden: &P::Matrix) -> P::Matrix {
        self.units
            .means(&self.ops, self.down(hidden), &self.parameters.visible_bias)
    }

    pub(crate) fn sample_hidden(&self, visible: &P::Matrix, noise: Noise) -> P::Matrix {
        self.ops.bernoulli(&self.hidden_probs(visible), noise)
    }

    pub(crate) fn sample_visible(&self, hidden: &P::Matrix, noise: Noise) -> P::Matrix {
        self.units
            .draw(&self.ops, &self.visible_means(hidden), noise)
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

    pub(crate) fn energy(&self, visible: &P::Matrix, hidden: &P::Matrix) -> Tensor<1> {
        let Self {
            ops,
            parameters,
            units,
        } = self;
        units.energy(ops, visible, &parameters.visible_bias)
            + Units::Bernoulli.energy(ops, hidden, &parameters.hidden_bias)
            - ops.row_dots(&self.up(visible), hidden)
    }

    /// The free energy of `visible`, whose `projection` is `V·W`.
    pub(crate) fn free_energy(&self, visible: &P::Matrix, projection: &P::Matrix) -> Tensor<1> {
        let Self {
            ops,
            parameters,
            units,
        } = self;
        units.energy(ops, visible, &parameters.visible_bias)
            - ops.softplus_sums(projection, &parameters.hidden_bias)
    }
}
