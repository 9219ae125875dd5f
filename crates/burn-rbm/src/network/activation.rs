//! What a layer does to `xW + c`.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::primitives::Primitives;

/// The function that follows a linear layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Activation {
    /// `1/(1 + e⁻ᵃ)`, which is a hidden unit's probability.
    Sigmoid,
    /// `max(a, 0)`.
    Relu,
    /// `a` itself.
    Identity,
}

impl Activation {
    pub(crate) fn forward<P: Primitives>(
        self,
        ops: &P,
        inputs: P::Matrix,
        bias: &P::Matrix,
    ) -> P::Matrix {
        match self {
            Self::Sigmoid => ops.logistic(inputs, bias),
            Self::Relu => ops.rectify(inputs, bias),
            Self::Identity => ops.add_bias(inputs, bias),
        }
    }

    /// From a loss's slopes at the `outputs` to those at the inputs.
    pub(super) fn backward<P: Primitives>(
        self,
        ops: &P,
        slopes: P::Matrix,
        outputs: &P::Matrix,
    ) -> P::Matrix {
        match self {
            Self::Sigmoid => ops.through_logistic(slopes, outputs),
            Self::Relu => ops.through_rectifier(slopes, outputs),
            Self::Identity => slopes,
        }
    }
}

impl fmt::Display for Activation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Sigmoid => "sigmoid",
            Self::Relu => "relu",
            Self::Identity => "identity",
        })
    }
}
