//! The negative phase: samples that stand in for the model's distribution.

use burn_rbm_kernels::Thinning;
use serde::{Deserialize, Serialize};

use super::masks::masked;
use crate::Generator;
use crate::model::Machine;
use crate::primitives::Primitives;

/// Where the Gibbs chains of the negative phase start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Sampler {
    /// At the batch (Hinton 2002). It learns good features quickly.
    Cd,
    /// Where they stopped in the step before (Tieleman 2008). It follows the likelihood more
    /// closely, and wants a lower learning rate. There is a chain for each row of the first batch.
    Pcd,
}

/// Visible states, and the hidden probabilities given them.
pub(super) struct Samples<M> {
    pub(super) visible: M,
    pub(super) hidden_probs: M,
}

impl Sampler {
    /// Runs `steps` Gibbs steps, at least one, without the hidden units that are `dropped`.
    /// `chains` holds the hidden states between calls, unmasked, for the next mask to apply to.
    pub(super) fn sample<P: Primitives>(
        self,
        machine: &Machine<P>,
        batch_probs: &P::Matrix,
        chains: &mut Option<P::Matrix>,
        steps: usize,
        dropped: Option<Thinning>,
        generator: &mut Generator,
    ) -> Samples<P::Matrix> {
        let ops = &machine.ops;
        let descend = |hidden, generator: &mut Generator| {
            machine.sample_visible(&masked(ops, hidden, dropped), generator.noise())
        };
        let hidden =
            (chains.take()).unwrap_or_else(|| ops.bernoulli(batch_probs, generator.noise()));
        let mut visible = descend(hidden, generator);
        for _ in 1..steps {
            visible = descend(
                machine.sample_hidden(&visible, generator.noise()),
                generator,
            );
        }
        let hidden_probs = machine.hidden_probs(&visible);
        *chains = match self {
            Self::Cd => None,
            Self::Pcd => Some(ops.bernoulli(&hidden_probs, generator.noise())),
        };
        Samples {
            visible,
            hidden_probs: masked(ops, hidden_probs, dropped),
        }
    }
}
