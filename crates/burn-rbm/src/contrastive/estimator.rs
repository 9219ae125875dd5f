//! The gradient of one batch.

use burn::Tensor;
use burn_rbm_kernels::Thinning;

use super::gradient::BatchGradient;
use super::scale::rescaling;
use super::{Chains, Gradients, Masker, Memory, Offsets, Sampler, VarianceMode};
use crate::labels::LabelGroup;
use crate::layer::WholeSpread;
use crate::machine::Machine;
use crate::primitives::Primitives;
use crate::random::Stream;
use crate::regularizer::{Regularizer, check_all};
use crate::sampling::Ensemble;
use crate::state::State;
use crate::tensors::tensor;
use crate::{BaseRates, Generator, Objective, Rbm, Result, Team};

/// Estimates the gradient of the batch mean of the negative log-likelihood, plus the penalties.
#[derive(Debug)]
pub(crate) struct Estimator {
    pub(super) chains: Chains,
    masker: Masker,
    variance: VarianceMode,
    direction: Direction,
    pub(super) chain_sum: ChainSum,
    is_centered: bool,
    generator: Generator,
    pub(crate) regularizers: Vec<Box<dyn Regularizer>>,
    /// Tempering's hot end, and the spread of any counts.
    pub(crate) base_rates: Option<BaseRates>,
    /// The ranks that share the likelihood's gradient. Each of them does all the rest.
    pub(crate) team: Team,
}

/// What an [`Estimator`] gives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Direction {
    Gradient,
    /// The gradient, [preconditioned](BatchGradient::precondition) for plain SGD.
    Descent,
}

/// What the sum of a statistic over the chains is divided by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ChainSum {
    OverChains,
    /// As in scikit-learn. It gives the likelihood's gradient only if the two are as many.
    OverBatchRows,
}

/// What a classifier adds to a step.
pub(crate) struct Supervision<M> {
    pub(crate) labels: LabelGroup<M>,
    pub(crate) objective: Objective,
}

impl Estimator {
    /// The masks apply to the likelihood. The penalties see the whole model.
    pub(crate) fn gradients<P: Primitives>(
        &mut self,
        machine: &Machine<P>,
        batch: P::Matrix,
        supervision: Option<&Supervision<P::Matrix>>,
        memory: &mut Memory<P::Matrix>,
    ) -> Result<Gradients<P>> {
        let masks = self.masker.draw();
        let thinned = masks.thinned(machine);
        let mut gradient = BatchGradient::new(machine, batch, self.variance, &self.team);

        let chains = &mut memory.chains;
        self.add_likelihood(&mut gradient, &thinned, masks.hidden, supervision, chains)?;
        gradient.pool()?;
        if self.is_centered {
            gradient.center(memory.offsets.get_or_insert_with(|| Offsets::new(machine)));
        }
        if let Some(mask) = masks.weights {
            gradient.drop_connections(mask);
        }
        gradient.add_penalties(&mut self.regularizers, memory.offsets.as_ref());
        if self.direction == Direction::Descent {
            gradient.precondition(self.step_factors(machine));
        }
        let rescaling = rescaling(machine, || gradient.projection());
        let gradients = gradient.finish(memory.offsets.as_ref());
        Ok(rescaling.into_iter().fold(gradients, |sum, more| {
            sum.merge(more, |sum, more| sum.plus(&machine.ops, more))
        }))
    }

    /// One for each visible unit, unless all are 1: a Gaussian unit's `σ²`, or the inverse of a count's
    /// variance.
    fn step_factors<P: Primitives>(&self, machine: &Machine<P>) -> Option<Tensor<2>> {
        let layout = machine.visible.layout();
        let rates = self.base_rates.as_ref();
        let of_counts = rates.and_then(|rates| WholeSpread::of(layout, rates));
        let of_counts = of_counts.map(|spread| {
            let factors = spread.step_factors(self.is_centered);
            tensor(factors, [1, layout.width()], machine.ops.device())
        });
        let scaling = machine.visible.scaling();
        let of_gaussians = scaling.map(|scaling| scaling.variances.clone());
        of_gaussians
            .into_iter()
            .chain(of_counts)
            .reduce(Tensor::mul)
    }

    fn add_likelihood<P: Primitives>(
        &mut self,
        gradient: &mut BatchGradient<'_, P>,
        machine: &Machine<P>,
        dropped: Option<Thinning>,
        supervision: Option<&Supervision<P::Matrix>>,
        persistent: &mut Option<Ensemble<P::Matrix>>,
    ) -> Result<()> {
        let mut weight = 1.0;
        if let Some(Supervision { labels, objective }) = supervision {
            weight = objective.generative_weight();
            if *objective != Objective::Generative {
                gradient.add_discrimination(machine, labels, dropped);
            }
        }
        if weight == 0.0 {
            return Ok(());
        }
        let mut sampling = self.chains.sampling(machine, dropped, &mut self.generator);
        let (rows, share) = gradient.own();
        let (data, starts) = sampling.positive_phase(rows, share, persistent.take())?;
        let (model, ends) = sampling.negative_phase(&data, starts, self.base_rates.as_ref())?;
        *persistent = (self.chains.sampler != Sampler::Cd).then_some(ends);
        gradient.add_contrast(machine, data, model, weight, self.chain_sum);
        Ok(())
    }
}

impl Estimator {
    pub(crate) fn new(
        chains: Chains,
        masker: Masker,
        variance: VarianceMode,
        direction: Direction,
        seed: u64,
    ) -> Self {
        Self {
            chains,
            masker,
            variance,
            direction,
            chain_sum: ChainSum::OverChains,
            is_centered: false,
            generator: Generator::stream(seed, Stream::Gibbs),
            regularizers: Vec::new(),
            base_rates: None,
            team: Team::default(),
        }
    }

    pub(crate) fn centered(self) -> Self {
        Self {
            is_centered: true,
            ..self
        }
    }

    /// A small first batch then does not leave persistent chains few for good.
    pub(crate) fn keep_at_least(&mut self, chains: usize) {
        if self.chains.sampler != Sampler::Cd {
            self.chains.fewest = chains;
        }
    }

    pub(crate) fn sampler(&self) -> Sampler {
        self.chains.sampler
    }

    pub(crate) fn tempers(&self) -> bool {
        self.chains.temperatures > 1
    }

    /// Refuses a model that the chains, the masks or a regularizer do not fit.
    pub(crate) fn check(&self, rbm: &Rbm) -> Result<()> {
        self.chains.check(rbm)?;
        self.masker.check(rbm)?;
        check_all(&self.regularizers, rbm)
    }

    pub(crate) fn reseed(&mut self, seed: u64) {
        self.generator = Generator::stream(seed, Stream::Gibbs);
        self.masker.generator = Generator::stream(seed, Stream::Dropout);
    }

    /// Skips the random numbers of so many `steps`.
    #[cfg(feature = "train")]
    pub(super) fn skip_steps(&mut self, steps: u64) {
        self.generator.skip_steps(steps);
        self.masker.generator.skip_steps(steps);
    }

    /// Keeps what its steps have changed, here and in their `memory`.
    pub(crate) fn save<P: Primitives>(
        &self,
        ops: &P,
        memory: &Memory<P::Matrix>,
        state: &mut State,
    ) -> Result<()> {
        state.put_generator("generator.gibbs", &self.generator);
        state.put_generator("generator.masks", &self.masker.generator);
        memory.save(ops, state)?;
        for (index, regularizer) in self.regularizers.iter().enumerate() {
            let name = format!("regularizer.{index}");
            state.put_part(&name, |state| regularizer.save_state(state));
        }
        Ok(())
    }

    /// Goes back to what [`save`](Self::save) kept, and gives the memory.
    pub(crate) fn restore<P: Primitives>(
        &mut self,
        machine: &Machine<P>,
        state: &State,
    ) -> Result<Memory<P::Matrix>> {
        state.restore_generator("generator.gibbs", &mut self.generator)?;
        state.restore_generator("generator.masks", &mut self.masker.generator)?;
        for (index, regularizer) in self.regularizers.iter_mut().enumerate() {
            let part = state.part(&format!("regularizer.{index}"));
            regularizer.restore_state(&part, machine.ops.device())?;
        }
        let mut memory = Memory::restored(machine, self.chains, state)?;
        let cut = |chains: Ensemble<_>| chains.shared(&machine.ops, &self.team);
        memory.chains = memory.chains.map(cut);
        memory.offsets.take_if(|_| !self.is_centered);
        Ok(memory)
    }
}
