//! The two phases of a step: the data, and samples that stand in for the model's distribution.

use burn_rbm_kernels::Thinning;
use serde::{Deserialize, Serialize};

use super::{GaussianStep, VarianceMode};
use crate::error::{require, require_some};
use crate::gpu::require_buffer;
use crate::machine::{Machine, Sweeper};
use crate::primitives::{Known, Primitives};
use crate::sampling::{Bridge, Ensemble, require_temperatures};
use crate::team::Share;
use crate::{BaseRates, Error, Generator, Rbm, Result, Side, Units};

/// The chains hold 1 GiB in their wider layer.
const MOST_VALUES: usize = 1 << 28;

/// The temperatures move after so many Gibbs steps, to follow the model.
const RESPACING_STEPS: u64 = 200;

/// The share of the [renewed](Sampler::Renewed) chains that start again in a step.
pub(super) const RENEWAL: f32 = 0.01;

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
    /// The same, but a chain starts again at a row of the batch about once in 100 steps. Chains that
    /// stop mixing then keep the data's proportions, and cannot drive the weights up without end.
    Renewed,
    /// As [`Pcd`](Self::Pcd), with copies of each chain at higher temperatures that swap states with it
    /// (Desjardins et al. 2010). They cross between modes, and each costs as much as the chain.
    Tempering,
    /// As [`Pcd`](Self::Pcd), but chains also take samples of a recent model, and so give far-apart
    /// clusters their shares (Béreux et al., arXiv 2405.15376). It shortens the steps when the model
    /// changes too fast for that, and leaves the model with [rungs](Rbm::rungs) to sample it by. It takes
    /// a [`Trainer`](crate::Trainer) with its own SGD.
    Trajectory,
}

/// Visible states, and what the hidden units make of them.
pub(super) struct Phase<M> {
    pub(super) visible: M,
    /// The hidden means, with zeros for any units that are dropped.
    pub(super) hidden: M,
    /// `visible · W`, if it is at hand.
    pub(super) projection: Option<M>,
    /// The place of these rows among those of all the ranks.
    pub(super) share: Share,
}

type PhaseAndChains<M> = (Phase<M>, Ensemble<M>);

/// How the chains run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Chains {
    pub(crate) sampler: Sampler,
    pub(crate) steps: usize,
    pub(crate) count: Option<usize>,
    /// Without a count, there are so many or as many as the first batch's rows.
    pub(crate) fewest: usize,
    /// Once [checked](Self::checked), it is 1 without tempering.
    pub(crate) temperatures: usize,
    pub(crate) gaussian_step: GaussianStep,
}

impl Chains {
    /// Refuses settings that do not go together.
    pub(crate) fn checked(mut self, dropout: f64, variance: VarianceMode) -> Result<Self> {
        let steps_to_means = self.gaussian_step == GaussianStep::Mean;
        if steps_to_means && variance == VarianceMode::Learned {
            return Err(Error::VarianceFromMeans);
        }
        require_some("the number of Gibbs steps", self.steps)?;
        require_some("the number of chains", self.count.unwrap_or(1))?;
        match (self.sampler, self.count) {
            (Sampler::Cd, Some(chains)) => return Err(Error::ChainsWithoutPersistence { chains }),
            (Sampler::Tempering | Sampler::Trajectory, _) if dropout > 0.0 => {
                return Err(Error::TemperingWithDropout { dropout });
            }
            (Sampler::Tempering | Sampler::Trajectory, _) if steps_to_means => {
                return Err(Error::TemperingWithMeans);
            }
            (Sampler::Tempering, _) => require_temperatures(self.temperatures)?,
            _ => self.temperatures = 1,
        }
        Ok(self)
    }

    /// Refuses chains that would not fit in memory, or would leave some units undrawn.
    pub(super) fn check(self, rbm: &Rbm) -> Result<()> {
        if self.gaussian_step == GaussianStep::Mean && rbm.standardization().is_some() {
            let mut types = rbm.visible_layer().types().into_iter();
            let is_drawn = |units: &Units| units.has_probabilities() || *units == Units::Gaussian;
            if let Some(units) = types.find(|units| !is_drawn(units)) {
                return Err(units.refused_by("a Gaussian step to the mean", Side::Visible));
            }
        }
        let [visible, hidden] = rbm.dims();
        let count = self.count.unwrap_or(0);
        let widest = visible.max(hidden);
        let fits = count.saturating_mul(self.temperatures * widest.max(64)) <= MOST_VALUES;
        let expected = "few enough to fit in memory";
        require(fits, "the number of chains", expected, count)?;
        require_buffer("the chains", &[count, widest], &rbm.device())
    }

    /// For one step, without the hidden units that are `dropped`.
    pub(super) fn sampling<'a, P: Primitives>(
        self,
        machine: &'a Machine<P>,
        dropped: Option<Thinning>,
        generator: &'a mut Generator,
    ) -> Sampling<'a, P> {
        Sampling {
            settings: self,
            machine,
            dropped,
            generator,
        }
    }
}

/// Chains hold their hidden states unmasked, for the next step's mask to apply to.
pub(super) struct Sampling<'a, P: Primitives> {
    settings: Chains,
    machine: &'a Machine<P>,
    dropped: Option<Thinning>,
    generator: &'a mut Generator,
}

impl<'a, P: Primitives> Sampling<'a, P> {
    /// The phase of this rank's `share` of the batch, and the chains to run: the `persistent` ones, or
    /// new ones from the batch.
    pub(super) fn positive_phase(
        &mut self,
        batch: &P::Matrix,
        share: &Share,
        persistent: Option<Ensemble<P::Matrix>>,
    ) -> Result<PhaseAndChains<P::Matrix>> {
        let machine = self.machine;
        self.work_on(share);
        let Some(mut chains) = persistent else {
            let response = machine.respond(batch, None, self.generator.noise());
            let Chains { count, fewest, .. } = self.settings;
            let own = Share::new(&share.team, count.unwrap_or(share.total.max(fewest)));
            let starts = self.repeated(response.states, share, &own)?;
            let chains = Ensemble::new(starts, self.settings.temperatures).within(own);
            let phase = self.phase(batch.clone(), response.means, Some(response.inputs), share);
            return Ok((phase, chains));
        };
        let projection = machine.up(batch);
        if self.settings.sampler == Sampler::Renewed {
            chains = self.renew(chains, &projection, share)?;
        }
        let means = machine.hidden.means(projection.clone());
        let phase = self.phase(batch.clone(), means, Some(projection), share);
        Ok((phase, chains))
    }

    /// The samples' phase, and the chains as the next step would take them.
    pub(super) fn negative_phase(
        &mut self,
        data: &Phase<P::Matrix>,
        mut chains: Ensemble<P::Matrix>,
        base_rates: Option<&BaseRates>,
    ) -> Result<PhaseAndChains<P::Matrix>> {
        let machine = self.machine;
        let share = &chains.share(&machine.ops);
        self.work_on(share);
        Ok(match self.settings.sampler {
            Sampler::Cd => {
                let (samples, sweeper) = self.gibbs(chains.coldest());
                let of_data = data.projection.as_ref().map(|projection| Known {
                    rows: &data.visible,
                    projection,
                });
                let known = sweeper.known().or(of_data);
                let means = machine.hidden.means_up(&samples, &machine.weight, known);
                (self.phase(samples, means, None, share), chains)
            }
            Sampler::Pcd | Sampler::Renewed | Sampler::Trajectory => {
                let (samples, sweeper) = self.gibbs(chains.coldest());
                let response = machine.respond(&samples, sweeper.known(), self.generator.noise());
                let phase = self.phase(samples, response.means, Some(response.inputs), share);
                (phase, chains.with_coldest(response.states))
            }
            Sampler::Tempering => {
                let [samples, projection] = self.temper(&mut chains, base_rates)?;
                let means = machine.hidden.means(projection.clone());
                let phase = self.phase(samples, means, Some(projection), share);
                (phase, chains)
            }
        })
    }

    /// Gives the rows of a `share` the random numbers that they would have in one process.
    fn work_on(&mut self, share: &Share) {
        let first = share.rows().start;
        self.generator.start_at(first);
        self.dropped = self.dropped.map(|mask| mask.starting_at(first));
    }

    /// Starts a few of the `chains` again, at the batch whose `rows` have this `projection`.
    fn renew(
        &mut self,
        chains: Ensemble<P::Matrix>,
        projection: &P::Matrix,
        rows: &Share,
    ) -> Result<Ensemble<P::Matrix>> {
        let Machine { ops, hidden, .. } = self.machine;
        let own = chains.share(ops);
        let uniforms = self.generator.noise().starting_at(0).one_a_row(own.total);
        let chosen = Vec::from_iter(uniforms.into_iter().map(|uniform| uniform < RENEWAL));
        let noise = self.generator.noise();
        if !chosen.contains(&true) {
            return Ok(chains);
        }
        let starts = self.repeated(hidden.draw(projection.clone(), noise), rows, &own)?;
        let states = ops.choose_rows(chains.coldest(), &starts, &chosen[own.rows()]);
        Ok(chains.with_coldest(states))
    }

    /// The visible states after the Gibbs steps from these `hidden` ones, and what took those steps.
    fn gibbs(&mut self, hidden: &P::Matrix) -> (P::Matrix, Sweeper<'a, P>) {
        let [chains, _] = self.machine.ops.dims(hidden);
        let mut sweeper = Sweeper::new(self.machine, chains, self.settings.steps);
        let mut visible = self.sample_visible(&mut sweeper, hidden.clone());
        for _ in 1..self.settings.steps {
            let hidden = sweeper.sample_hidden(&visible, self.generator.noise());
            visible = self.sample_visible(&mut sweeper, hidden);
        }
        (visible, sweeper)
    }

    /// The coldest visible states after the Gibbs steps, and their projection.
    fn temper(
        &mut self,
        chains: &mut Ensemble<P::Matrix>,
        base_rates: Option<&BaseRates>,
    ) -> Result<[P::Matrix; 2]> {
        let bridge = Bridge::new(self.machine, base_rates);
        let mut sweepers = chains.sweepers(&bridge);
        let steps = self.settings.steps;
        let mut step = || {
            let states = chains.step_together(&bridge, &mut sweepers, self.generator)?;
            if chains.steps().is_multiple_of(RESPACING_STEPS) {
                chains.respace();
            }
            Ok(states)
        };
        (1..steps).try_for_each(|_| step().map(drop))?;
        step()
    }

    fn sample_visible(&mut self, sweeper: &mut Sweeper<'_, P>, hidden: P::Matrix) -> P::Matrix {
        let machine = self.machine;
        let hidden = self.masked(hidden);
        let noise = self.generator.noise();
        match (self.settings.gaussian_step, machine.visible.scaling()) {
            (GaussianStep::Mean, Some(_)) => machine
                .visible
                .binarize(machine.visible_means(&hidden), noise),
            _ => sweeper.sample_visible(&hidden, noise),
        }
    }

    fn phase(
        &self,
        visible: P::Matrix,
        means: P::Matrix,
        projection: Option<P::Matrix>,
        share: &Share,
    ) -> Phase<P::Matrix> {
        Phase {
            visible,
            hidden: self.masked(means),
            projection,
            share: share.clone(),
        }
    }

    fn masked(&self, hidden: P::Matrix) -> P::Matrix {
        match self.dropped {
            Some(mask) => self.machine.ops.thin(&hidden, mask),
            None => hidden,
        }
    }

    /// The `hidden` states of the batch's `rows` in turn, until each of the `chains` has one.
    fn repeated(&self, hidden: P::Matrix, rows: &Share, chains: &Share) -> Result<P::Matrix> {
        let ops = &self.machine.ops;
        if chains.total == rows.total {
            return Ok(hidden);
        }
        let places = Vec::from_iter(chains.rows().map(|chain| chain % rows.total));
        Ok(ops.select(&rows.whole(ops, &hidden)?, &places))
    }
}
