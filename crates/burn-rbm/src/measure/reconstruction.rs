//! How far a reconstruction is from its input.

use serde::{Deserialize, Serialize};

use super::total;
use crate::examples::chunks;
use crate::model::Machine;
use crate::primitives::Primitives;
use crate::{Examples, Result};

/// The figure that training reports after each epoch, and stops on. Lower is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Measure {
    /// The cross-entropy between a row and its reconstruction, in nats a row.
    CrossEntropy,
    /// The squared distance between a row and its reconstruction.
    SquaredError,
}

impl Measure {
    /// The mean over the rows of `data`.
    pub(crate) fn mean<P: Primitives>(
        self,
        machine: &Machine<P>,
        data: &dyn Examples,
    ) -> Result<f64> {
        let ops = &machine.ops;
        let [_, hidden] = ops.dims(&machine.parameters.weight);
        let mut sum = 0.0;
        for chunk in chunks(data, hidden, ops.device())? {
            let visible = ops.load(chunk?);
            sum += self.sum(
                machine,
                &visible,
                machine.down(&machine.hidden_probs(&visible)),
            );
        }
        Ok(sum / data.dims()[0] as f64)
    }

    /// The sum over the rows of `visible`, whose hidden probabilities send `inputs` down.
    pub(super) fn sum<P: Primitives>(
        self,
        machine: &Machine<P>,
        visible: &P::Matrix,
        inputs: P::Matrix,
    ) -> f64 {
        let Machine {
            ops,
            units,
            parameters,
        } = machine;
        total(match self {
            Self::CrossEntropy => {
                units.cross_entropy(ops, visible, &inputs, &parameters.visible_bias)
            }
            Self::SquaredError => {
                let means = units.means(ops, inputs, &parameters.visible_bias);
                let residuals = ops.add_scaled(means, visible, -1.0);
                ops.row_dots(&residuals, &residuals)
            }
        })
    }
}
