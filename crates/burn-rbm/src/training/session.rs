//! Training by steps.

use std::any::Any;
use std::fmt;

use burn::Tensor;
use burn::lr_scheduler::module_lr_scheduler::ModuleLrScheduler;
use burn::module::ParamId;
use burn::tensor::Device;

use super::origin::digest;
use super::soundness::Soundness;
use super::stepper::{AnyStepper, Stepper, with_stepper};
use super::{Checkpoint, Clock, Contrastive, Identity, Length, Origin, TrainingData};
use crate::batch::{MeanFilled, sample};
use crate::layer::Values;
use crate::machine::Parameters;
use crate::primitives::with_primitives;
use crate::random::Stream;
use crate::state::State;
use crate::{BaseRates, Batch, Error, Examples, Generator, Objective, Rbm, Result};

/// The gradient of one batch, for [`Session::apply`]. It holds the weights' part as thin factors.
pub struct Gradients {
    parts: Box<dyn Any + Send>,
    /// The weights of the model that the session began with.
    model: ParamId,
}

impl fmt::Debug for Gradients {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Gradients").finish_non_exhaustive()
    }
}

/// A model in training, with its chains, momentum, schedule and step count. Make one with
/// [`Trainer::session`](super::Trainer::session).
///
/// It borrows nothing and can move between threads, so it suits data that comes in chunks.
///
/// If it was opened on [`Distributed`](crate::Distributed) data, every rank must give it the same
/// batches, and ask it for the same checkpoints. Each rank then works on its share of a batch, and
/// [`gradients`](Self::gradients) gives that of the whole.
///
/// ```
/// use burn_rbm::{Backend, Length, RbmConfig, Sampler, TrainerConfig, burn::Tensor};
///
/// let device = Backend::default().device()?;
/// let chunk = Tensor::<2>::from_floats([[1., 1., 0., 0.], [0., 0., 1., 1.]], &device);
/// let rbm = RbmConfig::new(4, 3).init(&device)?;
/// let trainer = TrainerConfig::new().with_sampler(Sampler::Pcd).with_momentum(0.5).init()?;
/// let mut session = trainer.session(rbm, &chunk, Length::Open)?;
/// for _ in 0..500 {
///     session.pass(&chunk)?;
/// }
/// assert!(session.model()?.evaluate(&chunk)?.squared_error < 0.1);
/// # Ok::<(), burn_rbm::Error>(())
/// ```
pub struct Session<M = Rbm> {
    pub(super) stepper: AnyStepper,
    pub(super) clock: Clock,
    scheduler: Option<ModuleLrScheduler>,
    pub(super) identity: Identity,
    device: Device,
    origin: Origin,
    /// Whether it models its inputs, and so can be judged by what it makes of them.
    is_generative: bool,
    /// Whether a pass has left it [unsound](Soundness).
    has_run_off: bool,
    batch_size: usize,
    passes: u64,
    last_good: Rbm,
    finish: fn(Rbm) -> Result<M>,
}

impl Session {
    /// Takes a step on each batch of `chunk`, in a random order. Passes over one data set give the
    /// weights that as many epochs of [`fit`](super::Trainer::fit) do, unless it has gaps or less
    /// than a batch of rows. A session that diverges does not start again at a lower rate.
    ///
    /// A chunk with [weights](Examples::weights) gets [an epoch's draws](crate::RowWeights::epoch_rows).
    ///
    /// # Errors
    ///
    /// A chunk that the model cannot take, or that has more steps than are left, changes nothing.
    /// After [`Error::Diverged`], [`last_good`](Self::last_good) has the model from before the pass.
    pub fn pass(&mut self, chunk: &dyn Examples) -> Result<()> {
        self.pass_over(TrainingData::Rows(chunk))
    }
}

impl<M> Session<M> {
    /// [`apply`](Self::apply) of the [`gradients`](Self::gradients).
    pub fn step(&mut self, batch: impl Into<Batch>) -> Result<()> {
        let gradients = self.gradients(batch)?;
        self.apply(gradients)
    }

    /// The direction of a step on `batch`, penalties included. It moves the chains on.
    ///
    /// The batch's values are not read back to be checked; [`Rbm::check`] does that for a data set.
    /// One NaN ruins the model, unless the batch is made [with gaps](Batch::with_gaps).
    pub fn gradients(&mut self, batch: impl Into<Batch>) -> Result<Gradients> {
        self.require_steps(1)?;
        let steps = self.steps();
        let draws = Generator::stream(self.origin.seed, Stream::Rows).after(steps);
        let batch = batch.into().resampled(&draws)?;
        let parts: Box<dyn Any + Send> = with_stepper!(&mut self.stepper, |stepper| {
            Box::new(stepper.gradients(batch, steps)?)
        });
        let model = self.last_good.ids().weight;
        Ok(Gradients { parts, model })
    }

    /// Updates the model, and counts the step.
    pub fn apply(&mut self, gradients: Gradients) -> Result<()> {
        self.apply_mean([gradients])
    }

    /// One step along the mean of several gradients. They may come from other sessions that began
    /// with a clone of the same model.
    pub fn apply_mean(&mut self, gradients: impl IntoIterator<Item = Gradients>) -> Result<()> {
        self.require_steps(1)?;
        let model = self.last_good.ids().weight;
        let open = |each: Gradients| match each.model == model {
            true => Ok(each.parts),
            false => Err(Error::ForeignGradients),
        };
        let parts = gradients.into_iter().map(open).collect::<Result<_>>()?;
        with_stepper!(&mut self.stepper, |stepper| {
            let mean = stepper.mean(parts)?;
            let rates = match &mut self.scheduler {
                Some(scheduler) => scheduler.step(),
                None => self.clock.rate().into(),
            };
            self.clock.tick(rates.base());
            stepper.apply(mean, rates, self.clock.steps());
        });
        Ok(())
    }

    /// The steps so far, those before a checkpoint included.
    pub fn steps(&self) -> u64 {
        self.clock.steps()
    }

    /// The model as it is now, or [`Error::Diverged`] if its parameters have run off.
    pub fn model(&self) -> Result<M> {
        (self.finish)(self.sane_rbm()?)
    }

    /// The model after the last pass that did not diverge, or else the one that it began with.
    /// Single steps do not change it, so between those keep a [`model`](Self::model) of your own.
    pub fn last_good(&self) -> Result<M> {
        (self.finish)(self.last_good.clone())
    }

    /// All that it needs to [go on later](super::Trainer::resuming), whatever chunk then comes first.
    pub fn checkpoint(&self) -> Result<Checkpoint> {
        if with_stepper!(&self.stepper, |stepper| stepper.has_optimizer()) {
            return Err(Error::CheckpointOfOptimizer);
        }
        self.sane_rbm()?;
        let mut state = State::default();
        self.identity.save(&mut state);
        state.put_part("clock", |state| self.clock.save(state));
        state.put_count("passes", self.passes);
        state.put_part(Origin::PART, |state| {
            self.origin.save(&self.last_good, state)
        });
        self.save(&self.last_good, &mut state)?;
        Ok(Checkpoint::new(state))
    }

    pub(crate) fn pass_over(&mut self, chunk: TrainingData<'_>) -> Result<()> {
        let layer = self.last_good.visible_layer();
        layer.check(chunk.visible(), Values::Partial, &self.device)?;
        let feed = chunk.feed(self)?;
        self.require_steps(feed.steps(self.batch_size) as u64)?;
        let soundness = self.soundness(|| {
            let means = &self
                .origin
                .base_rates
                .as_ref()
                .map(BaseRates::means)
                .unwrap_or_default();
            let data = chunk.visible();
            sample(
                &MeanFilled { data, means },
                self.last_good.dims()[1],
                0,
                &self.device,
            )
        })?;
        for batch in feed.epoch(self.passes as usize, self.batch_size, 0) {
            // The next chunk's rows will have the same numbers.
            let numbers = None;
            self.step(Batch { numbers, ..batch? })?;
        }
        if let Some(soundness) = soundness {
            self.has_run_off = !soundness.allows(&self.sane_rbm()?);
        }
        self.last_good = self.sane_rbm()?;
        self.passes += 1;
        Ok(())
    }

    fn require_steps(&self, count: u64) -> Result<()> {
        let length = self.clock.total();
        let wanted = self.steps().saturating_add(count);
        match wanted <= length {
            true => Ok(()),
            false => Err(Error::SessionOver { wanted, length }),
        }
    }

    fn sane_rbm(&self) -> Result<Rbm> {
        let epoch = self.passes as usize + 1;
        self.rbm()
            .filter(|_| !self.has_run_off)
            .ok_or(Error::Diverged { epoch })
    }
}

/// What a whole run needs of it.
impl<M> Session<M> {
    pub(super) fn new(
        mut method: Contrastive,
        rbm: Rbm,
        data: TrainingData<'_>,
        origin: Origin,
        length: Length,
        finish: fn(Rbm) -> Result<M>,
    ) -> Result<Self> {
        let config = method.config.clone();
        let rbm = rbm.with_keep_rate(1.0 - config.dropout)?;
        let device = rbm.device().without_autodiff();
        let objective = data.supervision().map(|(_, objective)| objective);
        let names = method.estimator.regularizers.iter().map(|each| each.name());
        let identity = Identity::of(&config)
            .with("shape", rbm.dims())
            .with("visible", rbm.visible_layer())
            .with("hidden", rbm.hidden_units())
            .with("regularizers", Vec::from_iter(names))
            .with("objective", objective)
            .with("scheduler", method.scheduler.is_some())
            .with("rows", origin.rows)
            .with("the digest of the row weights", origin.weights);
        let team = data.visible().team();
        if !team.is_alone() {
            team.require_same("first model", digest(rbm.plain_tensors().all()))?;
            team.require_same("settings and data", identity.clone())?;
            team.require_same("number of steps", length.steps())?;
        }
        Ok(Self {
            scheduler: method.scheduler.take(),
            stepper: with_primitives!(&device, |ops| {
                Stepper::new(
                    ops,
                    method,
                    rbm.clone(),
                    data,
                    origin.clone(),
                    length.steps(),
                )?
                .into()
            }),
            clock: Clock::start(config.plan(), length.steps()),
            identity,
            device,
            origin,
            is_generative: matches!(objective, None | Some(Objective::Generative)),
            has_run_off: false,
            batch_size: config.batch_size,
            passes: 0,
            last_good: rbm,
            finish,
        })
    }

    pub(super) fn device(&self) -> &Device {
        &self.device
    }

    pub(super) fn seed(&self) -> u64 {
        self.origin.seed
    }

    /// The test for models that come of the last good one, if its units call for one.
    pub(super) fn soundness(
        &self,
        rows: impl FnOnce() -> Result<Tensor<2>>,
    ) -> Result<Option<Soundness>> {
        if !self.is_generative || !Soundness::concerns(&self.last_good) {
            return Ok(None);
        }
        Soundness::new(&self.last_good, rows()?, self.origin.base_rates.as_ref()).map(Some)
    }

    /// `None` if it has diverged.
    pub(super) fn rbm(&self) -> Option<Rbm> {
        with_stepper!(&self.stepper, |stepper| stepper.model())
    }

    pub(super) fn swap_rates(&self) -> Vec<f64> {
        with_stepper!(&self.stepper, |stepper| stepper.memory.swap_rates())
    }

    /// Keeps all that steps have changed but the clock, and a model that is `kept` from before.
    pub(super) fn save(&self, kept: &Rbm, state: &mut State) -> Result<()> {
        with_stepper!(&self.stepper, |stepper| stepper.save(state))?;
        state.put_part("kept", |state| {
            for (name, tensor) in self.names().zip(kept.plain_tensors()).all() {
                state.put_tensor(name, tensor);
            }
            kept.ladder().save("", &mut state.arrays);
        });
        Ok(())
    }

    /// Goes back to what was saved at the clock's step, and gives the kept model.
    pub(super) fn restore(&mut self, state: &State) -> Result<Rbm> {
        let steps = self.steps();
        let kept = with_stepper!(&mut self.stepper, |stepper| {
            stepper.restore(state, steps)?;
            stepper.saved_model(state.part("kept"))?
        });
        if let Some(scheduler) = &mut self.scheduler {
            (0..steps).for_each(|_| drop(scheduler.step()));
        }
        Ok(kept)
    }

    pub(super) fn resume(&mut self, state: &State) -> Result<()> {
        self.identity.require_same(state)?;
        self.passes = state.count("passes")?;
        self.clock.restore(&state.part("clock"))?;
        self.require_steps(0)?;
        self.last_good = self.restore(state)?;
        Ok(())
    }

    fn names(&self) -> Parameters<&'static str> {
        with_stepper!(&self.stepper, |stepper| stepper.machine.names())
    }
}
