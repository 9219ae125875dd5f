//! The negative phase: samples that stand in for the model's distribution.

use burn_rbm_kernels::Thinning;
use serde::{Deserialize, Serialize};

use super::masks::masked;
use super::{GaussianRule, GaussianStep};
use crate::error::require_some;
use crate::model::Machine;
use crate::primitives::{Known, Primitives};
use crate::{Generator, Result};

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

/// How the chains run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Chains {
    pub(super) sampler: Sampler,
    steps: usize,
    pub(crate) gaussians: GaussianRule,
}

impl Chains {
    pub(crate) fn new(sampler: Sampler, steps: usize, gaussians: GaussianRule) -> Result<Self> {
        require_some("the number of Gibbs steps", steps)?;
        Ok(Self {
            sampler,
            steps,
            gaussians,
        })
    }

    /// Runs the Gibbs steps without the hidden units that are `dropped`.
    /// `chains` holds the hidden states between calls, unmasked, for the next mask to apply to.
    pub(super) fn sample<P: Primitives>(
        self,
        machine: &Machine<P>,
        batch: &P::Matrix,
        chains: &mut Option<P::Matrix>,
        dropped: Option<Thinning>,
        generator: &mut Generator,
    ) -> Phases<P::Matrix> {
        let ops = &machine.ops;
        let descend = |hidden, generator: &mut Generator| {
            let (hidden, noise) = (masked(ops, hidden, dropped), generator.noise());
            match (self.gaussians.step, machine.layer.gaussians()) {
                (GaussianStep::Mean, Some(_)) => {
                    (machine.layer).draw_discrete(ops, machine.visible_means(&hidden), noise)
                }
                _ => machine.sample_visible(&hidden, noise),
            }
        };
        let [projection, batch_probs, hidden] = match chains.take() {
            None => machine.respond(batch, generator.noise()),
            Some(chains) => {
                let projection = machine.up(batch);
                [projection.clone(), machine.activate(projection), chains]
            }
        };
        let mut samples = descend(hidden, generator);
        for _ in 1..self.steps {
            samples = descend(
                machine.sample_hidden(&samples, generator.noise()),
                generator,
            );
        }
        let sample_probs = match self.sampler {
            Sampler::Cd => {
                let (rows, projection) = (batch, &projection);
                machine.hidden_probs_near(&samples, Some(Known { rows, projection }))
            }
            Sampler::Pcd => {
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
