//! The negative phase: samples that stand in for the model's distribution.

use burn_rbm_kernels::Thinning;
use serde::{Deserialize, Serialize};

use super::masks::masked;
use crate::Generator;
use crate::model::Machine;
use crate::primitives::{Known, Primitives};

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

/// What the hidden units make of the batch and of the samples.
pub(super) struct Phases<M> {
    /// `batch · W`.
    pub(super) projection: M,
    pub(super) batch_probs: M,
    pub(super) samples: M,
    pub(super) sample_probs: M,
}

impl Sampler {
    /// Runs `steps` Gibbs steps, at least one, without the hidden units that are `dropped`.
    /// `chains` holds the hidden states between calls, unmasked, for the next mask to apply to.
    pub(super) fn sample<P: Primitives>(
        self,
        machine: &Machine<P>,
        batch: &P::Matrix,
        chains: &mut Option<P::Matrix>,
        steps: usize,
        dropped: Option<Thinning>,
        generator: &mut Generator,
    ) -> Phases<P::Matrix> {
        let ops = &machine.ops;
        let descend = |hidden, generator: &mut Generator| {
            machine.sample_visible(&masked(ops, hidden, dropped), generator.noise())
        };
        let [projection, batch_probs, hidden] = match chains.take() {
            None => machine.respond(batch, generator.noise()),
            Some(chains) => {
                let projection = machine.up(batch);
                [projection.clone(), machine.activate(projection), chains]
            }
        };
        let mut samples = descend(hidden, generator);
        for _ in 1..steps {
            samples = descend(
                machine.sample_hidden(&samples, generator.noise()),
                generator,
            );
        }
        let sample_probs = match self {
            Self::Cd => {
                let (rows, projection) = (batch, &projection);
                machine.hidden_probs_near(&samples, Some(Known { rows, projection }))
            }
            Self::Pcd => {
                let [_, probs, states] = machine.respond(&samples, generator.noise());
                *chains = Some(states);
                probs
            }
        };
        Phases {
            projection,
            batch_probs: masked(ops, batch_probs, dropped),
            samples,
            sample_probs: masked(ops, sample_probs, dropped),
        }
    }
}
