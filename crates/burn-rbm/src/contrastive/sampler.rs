//! The negative phase: samples that stand in for the model's distribution.

use burn::Tensor;
use burn::tensor::{Device, Int};
use burn_rbm_kernels::Thinning;
use serde::{Deserialize, Serialize};

use super::masks::masked;
use super::{GaussianRule, GaussianStep, Task};
use crate::error::{require, require_some};
use crate::gpu::require_buffer;
use crate::model::Machine;
use crate::primitives::{Known, Primitives};
use crate::sampling::{Bridge, Ensemble, require_temperatures};
use crate::{Error, Generator, Result};

/// The chains hold 1 GiB in their wider layer.
const MOST_VALUES: usize = 1 << 28;

/// The temperatures move after so many Gibbs steps, to follow the model.
const RESPACING_STEPS: u64 = 200;

/// Where the Gibbs chains of the negative phase start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Sampler {
    /// At the batch (Hinton 2002). It learns good features quickly.
    Cd,
    /// Where they stopped in the step before (Tieleman 2008). It follows the likelihood more
    /// closely, and wants a lower learning rate.
    Pcd,
    /// The same, with copies of each chain at higher temperatures that swap states with it
    /// (Desjardins et al. 2010). They cross between modes, and each costs as much as the chain.
    Tempering,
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
    pub(super) count: Option<usize>,
    /// 1 without tempering.
    pub(super) temperatures: usize,
    pub(crate) gaussians: GaussianRule,
}

impl Chains {
    pub(crate) fn new(sampler: Sampler, steps: usize, gaussians: GaussianRule) -> Result<Self> {
        require_some("the number of Gibbs steps", steps)?;
        Ok(Self {
            sampler,
            steps,
            count: None,
            temperatures: 1,
            gaussians,
        })
    }

    /// Sets the number of chains and of temperatures, and refuses what the sampler does not go with.
    pub(crate) fn with_sizes(
        self,
        count: Option<usize>,
        temperatures: usize,
        dropout: f64,
    ) -> Result<Self> {
        count.map_or(Ok(()), |count| require_some("the number of chains", count))?;
        match self.sampler {
            Sampler::Cd if count.is_some() => Err(Error::Mismatch(
                "a number of chains is for persistent ones; CD has one for each row of the batch",
            )),
            Sampler::Tempering if dropout > 0.0 || self.gaussians.step == GaussianStep::Mean => {
                Err(Error::Mismatch(
                    "tempering needs true draws from one model, and so neither dropout nor a Gaussian step to the mean",
                ))
            }
            Sampler::Tempering => {
                require_temperatures(temperatures)?;
                Ok(Self {
                    count,
                    temperatures,
                    ..self
                })
            }
            _ => Ok(Self { count, ..self }),
        }
    }

    /// Refuses chains that would not fit in memory.
    pub(super) fn check(self, [visible, hidden]: [usize; 2], device: &Device) -> Result<()> {
        let count = self.count.unwrap_or(0);
        let fits =
            count.saturating_mul(self.temperatures * visible.max(hidden).max(64)) <= MOST_VALUES;
        require(
            fits,
            "the number of chains",
            "few enough to fit in memory",
            count,
        )?;
        require_buffer("the chains", &[count, visible.max(hidden)], device)
    }

    /// Runs the Gibbs steps without the hidden units that are `dropped`.
    /// The task holds the hidden states between calls, unmasked, for the next mask to apply to.
    pub(super) fn sample<P: Primitives>(
        self,
        machine: &Machine<P>,
        batch: &P::Matrix,
        task: &mut Task<P::Matrix>,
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
        let (projection, batch_probs, mut chains) = match task.chains.take() {
            None => {
                let [projection, probs, hidden] = machine.respond(batch, generator.noise());
                (
                    projection,
                    probs,
                    Ensemble::new(self.repeated(ops, hidden), self.temperatures),
                )
            }
            Some(chains) => {
                let projection = machine.up(batch);
                (projection.clone(), machine.activate(projection), chains)
            }
        };
        let mut walk = |hidden| {
            let start = descend(hidden, generator);
            (1..self.steps).fold(start, |samples, _| {
                descend(
                    machine.sample_hidden(&samples, generator.noise()),
                    generator,
                )
            })
        };
        let [samples, sample_probs] = match (self.sampler, &task.base_rates) {
            (Sampler::Cd, _) => {
                let (samples, rows, projection) =
                    (walk(chains.coldest().clone()), batch, &projection);
                let probs = machine.hidden_probs_near(&samples, Some(Known { rows, projection }));
                [samples, probs]
            }
            (Sampler::Tempering, Some(rates)) => {
                let bridge = Bridge::new(machine, rates).for_many_steps();
                let mut step = || {
                    let states = chains.step(&bridge, 1.0, None, generator);
                    if chains.steps().is_multiple_of(RESPACING_STEPS) {
                        chains.respace();
                    }
                    states
                };
                let [samples, projection] = (1..self.steps).fold(step(), |_, _| step());
                task.chains = Some(chains);
                [samples, machine.activate(projection)]
            }
            _ => {
                let samples = walk(chains.coldest().clone());
                let [_, probs, states] = machine.respond(&samples, generator.noise());
                task.chains = Some(Ensemble::new(states, 1));
                [samples, probs]
            }
        };
        Phases {
            projection,
            batch_probs: masked(ops, batch_probs, dropped),
            samples,
            sample_probs: masked(ops, sample_probs, dropped),
        }
    }

    /// The rows of `hidden` in turn, until each chain has one.
    fn repeated<P: Primitives>(self, ops: &P, hidden: P::Matrix) -> P::Matrix {
        let Some(count) = self.count else {
            return hidden;
        };
        let rows = Tensor::<1, Int>::arange(0..count as i64, ops.device());
        let rows = rows.remainder_scalar(ops.dims(&hidden)[0] as i64);
        ops.load(ops.unload(&hidden).select(0, rows))
    }
}
