//! A session's state, in the form that its primitives work on.

use std::any::Any;

use burn::lr_scheduler::module_lr_scheduler::ModuleLearningRate;

use super::average::Average;
use super::gaps::GapFiller;
use super::update::Update;
use super::variance::VarianceLimits;
use super::{Contrastive, InputMode, Origin, TrainingData, has_diverged};
use crate::batch::Rows;
use crate::contrastive::{Estimator, Gradients, Memory, Supervision};
use crate::labels::LabelGroup;
use crate::machine::{Ladder, Machine};
#[cfg(feature = "gpu")]
use crate::primitives::Fused;
use crate::primitives::{Portable, Primitives, Tuned};
use crate::random::Stream;
use crate::state::{State, unfit};
use crate::trajectory::Reservoir;
use crate::{
    Batch, Error, Gauge, Generator, ModelKind, Objective, Rbm, Result, Sampler, VarianceMode,
};

pub(super) struct Stepper<P: Primitives> {
    /// The module that the machine's values go back into.
    rbm: Rbm,
    pub(super) machine: Machine<P>,
    pub(super) estimator: Estimator,
    pub(super) memory: Memory<P::Matrix>,
    /// For trajectory tempering.
    pub(super) reservoir: Option<Reservoir<P>>,
    supervision: Option<Supervision<P::Matrix>>,
    inputs: InputMode,
    binarizer: Generator,
    gap_filler: Option<GapFiller>,
    update: Update<P>,
    average: Average<P::Matrix>,
}

impl<P: Primitives> Stepper<P> {
    /// So many `steps` came before this batch.
    pub(super) fn gradients(&mut self, batch: Batch, steps: u64) -> Result<Gradients<P>> {
        let mut visible = self.load(batch, steps)?;
        if self.inputs == InputMode::Sampled {
            visible = self
                .machine
                .visible
                .binarize(visible, self.binarizer.noise());
        }
        if let Some(reservoir) = &mut self.reservoir
            && let Some(chains) = self.memory.chains.take()
        {
            self.memory.chains = Some(reservoir.exchange(&self.machine, chains, &visible)?);
        }
        let supervision = self.supervision.as_ref();
        self.estimator
            .gradients(&self.machine, visible, supervision, &mut self.memory)
    }

    /// It is the last of so many `steps`.
    pub(super) fn apply(
        &mut self,
        mut gradients: Gradients<P>,
        rates: ModuleLearningRate,
        steps: u64,
    ) {
        if let Some(reservoir) = &self.reservoir {
            gradients =
                gradients.map(|gradient| gradient.scaled(&self.machine.ops, reservoir.pace()));
        }
        let step =
            |machine: &mut _| (self.update).apply(machine, gradients, rates, &self.memory, steps);
        match &mut self.reservoir {
            Some(reservoir) => reservoir.watch(&mut self.machine, step),
            None => step(&mut self.machine),
        }
        self.average.observe(&self.machine, steps);
    }

    /// `None` if it has diverged.
    pub(super) fn model(&self) -> Option<Rbm> {
        let parameters = self.average.mean().unwrap_or(self.machine.parameters());
        let tensors = parameters.map(|matrix| self.machine.ops.unload(matrix));
        let is_sane = !has_diverged(tensors.as_ref().all());
        let ladder = self.reservoir.as_ref().map(|own| own.ladder.clone());
        let rbm = self.rbm.clone().with_ladder(ladder.unwrap_or_default());
        is_sane.then(|| rbm.with_tensors(tensors).confined())
    }

    /// The machine of its [`model`](Self::model), unless that is the one that takes the steps.
    pub(super) fn averaged(&self, model: &Rbm) -> Option<Machine<P>> {
        self.average.mean()?;
        Some(model.machine(self.machine.ops.clone()))
    }

    /// The states of all the visible units, with the label as a group and no gaps.
    fn load(&mut self, batch: Batch, steps: u64) -> Result<P::Matrix> {
        let machine = &self.machine;
        let device = machine.ops.device();
        let classes = self
            .supervision
            .as_ref()
            .map(|own| own.labels.classes(&machine.ops));
        let batch = batch.accepted(machine.dims()[0] - classes.unwrap_or(0), device)?;
        let rows = match (batch.labels, classes) {
            (None, None) => batch.rows,
            (Some(labels), Some(count)) => batch.rows.beside(labels.into_one_hot(count, device)?),
            (None, Some(_)) => return Err(Error::UnlabelledBatch),
            (Some(_), None) => {
                return Err(Error::NotClassifier {
                    kind: ModelKind::Rbm,
                });
            }
        };
        let Rows::Partial(rows) = rows else {
            return Ok(machine.load_batch(rows));
        };
        machine.visible.layout().check_gaps(&rows)?;
        let filler = self.gap_filler.as_mut().ok_or(Error::Gaps)?;
        Ok(match self.supervision.as_ref().map(|own| own.objective) {
            None | Some(Objective::Generative) => {
                filler.draw(machine, &rows, batch.numbers, steps)?
            }
            // A draw given the label would tell a discriminative step its answer.
            Some(_) => machine.load_values(filler.with_means(&rows)),
        })
    }
}

impl<P: Primitives> Stepper<P> {
    /// For a session of so many `steps`.
    pub(super) fn new(
        ops: P,
        method: Contrastive,
        rbm: Rbm,
        data: TrainingData<'_>,
        origin: Origin,
        steps: u64,
    ) -> Result<Self> {
        let Contrastive {
            config,
            mut estimator,
            optimizer,
            ..
        } = method;
        let Origin {
            seed, base_rates, ..
        } = origin;
        let steps_an_epoch = origin.rows.div_ceil(config.batch_size) as u64;
        let rows = data.visible();
        let gauge = config.gauge.unwrap_or(Gauge::Free);
        let rbm = match gauge {
            Gauge::Free => rbm,
            Gauge::ZeroSum => rbm.with_zero_sums(),
        };
        let machine = rbm.machine(ops);
        let variance_limits = match config.variance {
            VarianceMode::Learned => VarianceLimits::new(&rbm, rows, config.min_variance)?,
            VarianceMode::Fixed => None,
        };
        let supervision = data.supervision().map(|(classes, objective)| Supervision {
            labels: LabelGroup::new(&machine, classes),
            objective,
        });
        let gap_filler = base_rates
            .as_ref()
            .map(|rates| GapFiller::new(rates, rows, steps_an_epoch, seed));
        let reservoir = (estimator.sampler() == Sampler::Trajectory)
            .then(|| Reservoir::new(&rbm, &machine, rows.team(), seed));
        estimator.reseed(seed);
        estimator.base_rates = base_rates;
        estimator.team = rows.team();
        Ok(Self {
            update: Update::new(
                &machine,
                &rbm,
                config.plan(),
                optimizer,
                variance_limits,
                gauge,
            ),
            average: Average::new(config.averaging, steps),
            memory: Memory::default(),
            inputs: config.inputs,
            binarizer: Generator::stream(seed, Stream::Inputs),
            rbm,
            machine,
            estimator,
            reservoir,
            supervision,
            gap_filler,
        })
    }

    /// The mean of what [`gradients`](Self::gradients) has given.
    pub(super) fn mean(&self, parts: Vec<Box<dyn Any + Send>>) -> Result<Gradients<P>> {
        let ops = &self.machine.ops;
        let count = parts.len();
        let mut sum: Option<Gradients<P>> = None;
        for part in parts {
            let part = *part
                .downcast::<Gradients<P>>()
                .map_err(|_| Error::ForeignGradients)?;
            sum = Some(match sum {
                Some(sum) => sum.merge(part, |sum, part| sum.plus(ops, part)),
                None => part,
            });
        }
        let sum = sum.ok_or(Error::Empty)?;
        Ok(match count {
            1 => sum,
            _ => sum.map(|gradient| gradient.scaled(ops, 1.0 / count as f32)),
        })
    }

    pub(super) fn has_optimizer(&self) -> bool {
        self.update.has_optimizer()
    }

    pub(super) fn save(&self, state: &mut State) -> Result<()> {
        let machine = &self.machine;
        state.put_part("model", |state| machine.save(state));
        if let Some(reservoir) = &self.reservoir {
            state.put_part("reservoir", |state| reservoir.save(state));
        }
        self.update.save(state);
        state.put_part("average", |state| self.average.save(machine, state));
        if let Some(filler) = &self.gap_filler {
            state.put_part("gaps", |state| filler.save(state));
        }
        state.put_generator("generator.inputs", &self.binarizer);
        self.estimator.save(&machine.ops, &self.memory, state)
    }

    /// Goes back to what was saved after so many `steps`.
    pub(super) fn restore(&mut self, state: &State, steps: u64) -> Result<()> {
        self.machine = self
            .saved_model(state.part("model"))?
            .machine(self.machine.ops.clone());
        if let Some(reservoir) = &mut self.reservoir {
            reservoir.restore(&self.rbm, &self.machine, state.part("reservoir"))?;
        }
        self.update.restore(&self.machine, state)?;
        self.average
            .restore(&self.machine, &state.part("average"), steps)?;
        let gaps = state.part("gaps");
        if let Some(filler) = self.gap_filler.as_mut().filter(|_| !gaps.is_empty()) {
            filler.restore(&gaps)?;
        }
        state.restore_generator("generator.inputs", &mut self.binarizer)?;
        self.memory = self.estimator.restore(&self.machine, state)?;
        Ok(())
    }

    pub(super) fn saved_model(&self, mut state: State) -> Result<Rbm> {
        let ladder =
            Ladder::take("", &mut state.arrays, &self.rbm).ok_or_else(|| unfit("ladder"))?;
        let rbm = self.rbm.clone().with_ladder(ladder);
        Ok(rbm.with_tensors(self.machine.saved(&state)?))
    }
}

/// A stepper over whichever primitives suit its device.
pub(super) enum AnyStepper {
    Tuned(Box<Stepper<Tuned>>),
    #[cfg(feature = "gpu")]
    Fused(Box<Stepper<Fused>>),
    Portable(Box<Stepper<Portable>>),
}

impl From<Stepper<Tuned>> for AnyStepper {
    fn from(stepper: Stepper<Tuned>) -> Self {
        Self::Tuned(Box::new(stepper))
    }
}

#[cfg(feature = "gpu")]
impl From<Stepper<Fused>> for AnyStepper {
    fn from(stepper: Stepper<Fused>) -> Self {
        Self::Fused(Box::new(stepper))
    }
}

impl From<Stepper<Portable>> for AnyStepper {
    fn from(stepper: Stepper<Portable>) -> Self {
        Self::Portable(Box::new(stepper))
    }
}

macro_rules! with_stepper {
    ($any:expr, |$stepper:ident| $body:expr) => {
        match $any {
            AnyStepper::Tuned($stepper) => $body,
            #[cfg(feature = "gpu")]
            AnyStepper::Fused($stepper) => $body,
            AnyStepper::Portable($stepper) => $body,
        }
    };
}
pub(super) use with_stepper;
