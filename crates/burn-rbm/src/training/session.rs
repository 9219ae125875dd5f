//! Training by steps.

use std::any::Any;
use std::fmt;

use burn::lr_scheduler::module_lr_scheduler::ModuleLrScheduler;
use burn::module::ParamId;
use burn::tensor::Device;
use burn_rbm_kernels::Noise;

use super::stepper::{AnyStepper, Stepper, with_stepper};
use super::{Checkpoint, Clock, Contrastive, Identity, Schedule, TrainingData};
use crate::error::require;
use crate::layer::Values;
use crate::machine::Parameters;
use crate::primitives::with_primitives;
use crate::regularizer::Regularizer;
use crate::state::State;
use crate::tensors::values;
use crate::{BaseRates, Batch, Error, Examples, Rbm, Result};

/// How long a [`Session`] goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// So many steps, which the [`Schedule`] and any averaging follow.
    Steps(u64),
    /// For as long as data comes. The schedule must be constant or one of burn's, with no averaging.
    Open,
}

impl Length {
    pub(super) fn check(self, method: &Contrastive) -> Result<()> {
        let config = &method.config;
        let falls = config.schedule != Schedule::Constant && method.scheduler.is_none();
        let setting = match self {
            Self::Steps(steps) => {
                return require(steps > 0, "the length", "at least 1 step", steps);
            }
            Self::Open if falls => "a falling schedule",
            Self::Open if config.averaging > 0.0 => "averaging",
            Self::Open => return Ok(()),
        };
        Err(Error::OpenLength { setting })
    }

    fn steps(self) -> u64 {
        match self {
            Self::Steps(steps) => steps,
            Self::Open => u64::MAX,
        }
    }
}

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
    stepper: AnyStepper,
    pub(super) clock: Clock,
    scheduler: Option<ModuleLrScheduler>,
    pub(super) identity: Identity,
    device: Device,
    /// Of the steps' noise and the shuffling.
    seed: u64,
    batch_size: usize,
    passes: u64,
    last_good: Rbm,
    finish: fn(Rbm) -> Result<M>,
}

impl Session {
    /// Takes a step on each batch of `chunk`, in a random order. Passes over one data set give the
    /// weights that as many epochs of [`fit`](super::Trainer::fit) do, unless it has gaps.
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
    pub fn gradients(&mut self, batch: impl Into<Batch>) -> Result<Gradients> {
        self.require_steps(1)?;
        let steps = self.steps();
        let parts: Box<dyn Any + Send> = with_stepper!(&mut self.stepper, |stepper| {
            Box::new(stepper.gradients(batch.into(), steps)?)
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
    pub fn last_good(&self) -> Result<M> {
        (self.finish)(self.last_good.clone())
    }

    /// All that it needs to [go on later](super::Trainer::resuming), from the same model and first chunk.
    pub fn checkpoint(&self) -> Result<Checkpoint> {
        if with_stepper!(&self.stepper, |stepper| stepper.has_optimizer()) {
            return Err(Error::CheckpointOfOptimizer);
        }
        self.sane_rbm()?;
        let mut state = State::default();
        self.identity.save(&mut state);
        state.put_part("clock", |state| self.clock.save(state));
        state.put_count("passes", self.passes);
        self.save(&self.last_good, &mut state);
        Ok(Checkpoint::new(state))
    }

    pub(crate) fn pass_over(&mut self, chunk: TrainingData<'_>) -> Result<()> {
        let layer = self.last_good.visible_layer();
        layer.check(chunk.visible(), Values::Partial, &self.device)?;
        let feed = chunk.feed(self)?;
        self.require_steps(feed.steps(self.batch_size) as u64)?;
        for batch in feed.epoch(self.passes as usize, self.batch_size, 0) {
            // The next chunk's rows will have the same numbers.
            let numbers = None;
            self.step(Batch { numbers, ..batch? })?;
        }
        self.last_good = self.sane_rbm()?;
        self.passes += 1;
        Ok(())
    }

    fn require_steps(&self, count: u64) -> Result<()> {
        let steps = self.clock.total();
        match self.steps().saturating_add(count) <= steps {
            true => Ok(()),
            false => Err(Error::SessionOver { steps }),
        }
    }

    fn sane_rbm(&self) -> Result<Rbm> {
        let epoch = self.passes as usize + 1;
        self.rbm().ok_or(Error::Diverged { epoch })
    }
}

/// What a whole run needs of it.
impl<M> Session<M> {
    pub(super) fn new(
        mut method: Contrastive,
        rbm: Rbm,
        data: TrainingData<'_>,
        base_rates: Option<BaseRates>,
        length: Length,
        finish: fn(Rbm) -> Result<M>,
    ) -> Result<Self> {
        let config = method.config.clone();
        let rbm = rbm.with_keep_rate(1.0 - config.dropout)?;
        let device = rbm.device().without_autodiff();
        let seed = config.seed ^ past_training(&rbm);
        let names = method.estimator.regularizers.iter().map(|each| each.name());
        let identity = Identity::of(&config)
            .with("shape", rbm.dims())
            .with("visible", rbm.visible_layer())
            .with("hidden", rbm.hidden_units())
            .with("regularizers", Vec::from_iter(names))
            .with(
                "objective",
                data.supervision().map(|(_, objective)| objective),
            )
            .with("rows", data.visible().dims()[0]);
        Ok(Self {
            scheduler: method.scheduler.take(),
            stepper: with_primitives!(&device, |ops| {
                Stepper::new(
                    ops,
                    method,
                    rbm.clone(),
                    data,
                    base_rates,
                    length.steps(),
                    seed,
                )?
                .into()
            }),
            clock: Clock::start(config.plan(), length.steps()),
            identity,
            device,
            seed,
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
        self.seed
    }

    /// `None` if it has diverged.
    pub(super) fn rbm(&self) -> Option<Rbm> {
        with_stepper!(&self.stepper, |stepper| stepper.model())
    }

    pub(super) fn regularizers(&self) -> &[Box<dyn Regularizer>] {
        with_stepper!(&self.stepper, |stepper| &stepper.estimator.regularizers)
    }

    pub(super) fn swap_rates(&self) -> Vec<f64> {
        with_stepper!(&self.stepper, |stepper| stepper.memory.swap_rates())
    }

    /// Keeps all that steps have changed but the clock, and a model that is `kept` from before.
    pub(super) fn save(&self, kept: &Rbm, state: &mut State) {
        with_stepper!(&self.stepper, |stepper| stepper.save(state));
        state.put_part("kept", |state| {
            for (name, tensor) in self.names().zip(kept.plain_tensors()).all() {
                state.put_tensor(name, tensor);
            }
        });
    }

    /// Goes back to what was saved at the clock's step, and gives the kept model.
    pub(super) fn restore(&mut self, state: &State) -> Result<Rbm> {
        let steps = self.steps();
        let kept = with_stepper!(&mut self.stepper, |stepper| {
            stepper.restore(state, steps)?;
            stepper.saved_model(&state.part("kept"))?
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

/// A digest of the hidden biases, or 0 while they are all alike, as in a new model. With the seed
/// alone, a second run on a model would draw the noise of its first, and learn it.
fn past_training(rbm: &Rbm) -> u64 {
    let biases = values(rbm.hidden_bias().without_autodiff());
    let are_alike = biases.iter().all(|&bias| bias == biases[0]);
    if are_alike && (biases.len() > 1 || biases[0] == 0.0) {
        return 0;
    }
    let bits = biases.iter().map(|bias| u64::from(bias.to_bits()));
    bits.fold(Noise::new(0), Noise::child).bits()
}
