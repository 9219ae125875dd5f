//! What a unit type gives the formulas.

use std::sync::Arc;

use burn::Tensor;
use burn_rbm_kernels::Noise;

use super::Scaling;
use crate::Side;
use crate::primitives::Primitives;

pub(super) type SharedLaw<P> = Arc<dyn Law<P>>;

/// Some rows of one phase of a step, as one layer sees them.
pub(crate) struct Statistics<'a, M> {
    pub(crate) states: &'a M,
    /// What the other layer sends.
    pub(crate) inputs: M,
    /// That of each row in the gradient.
    pub(crate) weight: f32,
}

/// What it takes to fix the scale of units that can trade it against their weights.
pub(crate) struct Stretch {
    /// One row: the mean of `Γ″` over some rows.
    pub(crate) variances: Tensor<2>,
    /// The slope of the shape in `ln k`, as the units are divided by `k`.
    pub(crate) shape: Tensor<2>,
}

/// The distribution of a layer's units of one type, given their `inputs`.
///
/// Matrices have the width of the whole layer, with zeros for the units of other types. A value for
/// each row is a sum over the type's own units.
pub(super) trait Law<P: Primitives>: Send + Sync {
    /// `Γ′(inputs + bias)`.
    fn means(&self, ops: &P, inputs: P::Matrix, bias: &P::Matrix) -> P::Matrix;

    fn draw(&self, ops: &P, inputs: P::Matrix, bias: &P::Matrix, noise: Noise) -> P::Matrix;

    /// A draw for `scale · inputs`.
    fn draw_scaled(
        &self,
        ops: &P,
        inputs: P::Matrix,
        scale: f32,
        bias: &P::Matrix,
        noise: Noise,
    ) -> P::Matrix {
        self.draw(ops, ops.scale(inputs, scale), bias, noise)
    }

    /// A draw for `rows · weightᵀ`.
    fn draw_down(
        &self,
        ops: &P,
        rows: &P::Matrix,
        weight: &P::Matrix,
        bias: &P::Matrix,
        noise: Noise,
    ) -> P::Matrix {
        self.draw(ops, ops.down(rows, weight), bias, noise)
    }

    /// `Γ(inputs + bias)` for each row.
    fn log_partition(&self, ops: &P, inputs: &P::Matrix, bias: &P::Matrix) -> Tensor<1>;

    /// `U(states)` for each row, unless it is zero.
    fn potential(&self, _ops: &P, _states: &P::Matrix) -> Option<Tensor<1>> {
        None
    }

    /// A constant that a visible layer adds to the energy.
    fn offset(&self, _ops: &P, _bias: &P::Matrix) -> Option<Tensor<1>> {
        None
    }

    /// The weighted sum of `−∂F/∂shape` over the `phases`, for a type that has a shape.
    fn shape_gradient(
        &self,
        _ops: &P,
        _side: Side,
        _bias: &P::Matrix,
        _phases: &[Statistics<'_, P::Matrix>],
    ) -> Option<P::Matrix> {
        None
    }

    /// The law after a step of its shape, for a type that has one.
    fn with_shape(&self, _ops: &P, _shape: &Tensor<2>) -> Option<SharedLaw<P>> {
        None
    }

    /// Whole rows, with a draw in place of each of the type's values if those are probabilities.
    fn binarize(&self, _ops: &P, rows: P::Matrix, _noise: Noise) -> P::Matrix {
        rows
    }

    /// For a type that does not meet the weights in the data's own units.
    fn scaling(&self) -> Option<&Scaling<P::Matrix>> {
        None
    }

    /// Turns the type's own [base rates](super::BaseRates) into `biases` that give them without any
    /// input. If that takes other [`curvatures`](Self::curvatures), it gives the law that has them.
    fn match_rates(
        &self,
        _ops: &P,
        _biases: &mut [f32],
        _deviations: &[f32],
    ) -> Option<SharedLaw<P>> {
        None
    }

    /// For unbounded units whose potential grows at least as `γx²/2`: `1/√γ`, with 0 for other units.
    fn tail_deviations(&self, _ops: &P) -> Option<Tensor<2>> {
        None
    }

    /// For hidden units whose scale is free.
    fn stretch(&self, _ops: &P, _inputs: &P::Matrix, _bias: &P::Matrix) -> Option<Stretch> {
        None
    }

    /// The factors of `x²/2` in the potential, if annealing is to change them.
    fn curvatures(&self) -> Option<&Tensor<2>> {
        None
    }

    fn with_curvatures(&self, _ops: &P, _curvatures: &Tensor<2>) -> Option<SharedLaw<P>> {
        None
    }
}
