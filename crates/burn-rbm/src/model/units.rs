//! The kinds of visible unit, and all that differs between them.

use burn::Tensor;
use burn_rbm_kernels::Noise;
use serde::{Deserialize, Serialize};

use crate::examples::values;
use crate::primitives::Primitives;
use crate::{Error, Result};

/// The kind of a model's visible units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Units {
    /// Zero or one. A value between the two counts as the probability of a one.
    #[default]
    Bernoulli,
}

impl Units {
    /// The units' means, given what the hidden layer sends down.
    pub(crate) fn means<P: Primitives>(
        self,
        ops: &P,
        inputs: P::Matrix,
        bias: &P::Matrix,
    ) -> P::Matrix {
        match self {
            Self::Bernoulli => ops.logistic(inputs, bias),
        }
    }

    pub(crate) fn draw<P: Primitives>(self, ops: &P, means: &P::Matrix, noise: Noise) -> P::Matrix {
        match self {
            Self::Bernoulli => ops.bernoulli(means, noise),
        }
    }

    /// For each row, the part of the energy that involves no hidden unit.
    pub(crate) fn energy<P: Primitives>(
        self,
        ops: &P,
        visible: &P::Matrix,
        bias: &P::Matrix,
    ) -> Tensor<1> {
        match self {
            Self::Bernoulli => -ops.unload(&ops.down(visible, bias)).squeeze_dim(1),
        }
    }

    /// For each row, `−ln p(visible)` given what the hidden layer sends down.
    pub(crate) fn cross_entropy<P: Primitives>(
        self,
        ops: &P,
        visible: &P::Matrix,
        inputs: &P::Matrix,
        bias: &P::Matrix,
    ) -> Tensor<1> {
        match self {
            Self::Bernoulli => {
                ops.softplus_sums(inputs, bias) - ops.row_dots(visible, inputs)
                    + self.energy(ops, visible, bias)
            }
        }
    }

    /// The bias that gives a unit this mean when its weights are zero.
    pub(crate) fn bias_for_mean(self, mean: f64, rows: usize) -> f32 {
        match self {
            Self::Bernoulli => {
                // One imagined row of each value keeps the bias of a constant column finite.
                let rate = (mean * rows as f64 + 1.0) / (rows as f64 + 2.0);
                (rate / (1.0 - rate)).ln() as f32
            }
        }
    }

    /// Refuses values that these units cannot take. The batch starts at row `first_row`.
    pub(crate) fn check(self, batch: Tensor<2>, first_row: usize) -> Result<()> {
        let [_, columns] = batch.dims();
        let values = values(batch);
        let takes = |value: &f32| match self {
            Self::Bernoulli => (0.0..=1.0).contains(value),
        };
        // The first pass has no early exit, so that it vectorizes.
        if values.iter().fold(true, |all, value| all & takes(value)) {
            return Ok(());
        }
        let index = values.iter().take_while(|value| takes(value)).count();
        Err(Error::OutOfRange {
            row: first_row + index / columns,
            column: index % columns,
            value: values[index],
        })
    }
}
