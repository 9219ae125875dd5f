//! What every kind of training shares: its plan, its clock, and the loop over its epochs.

use std::ops::ControlFlow;
use std::time::Instant;

use burn::Tensor;

use super::{EarlyStopping, Epoch, Progress, Schedule, Stop, Trained, max_norm};
use crate::error::{require, require_some};
use crate::examples::with_values;
use crate::{Backend, Error, Examples, Measure, Model, Result};

/// A logistic unit saturates at inputs of 20. No model that still learns has a parameter this big.
const LARGEST_SANE: f32 = 1e4;

pub(crate) type Callback<'a> = Box<dyn FnMut(Progress<'_>) -> ControlFlow<()> + 'a>;

#[derive(Clone, Copy)]
pub(crate) struct Plan {
    pub(crate) epochs: usize,
    pub(crate) batch_size: usize,
    pub(crate) learning_rate: f64,
    pub(crate) schedule: Schedule,
    pub(crate) momentum: f64,
    pub(crate) max_norm: Option<f64>,
    pub(crate) early_stopping: Option<EarlyStopping>,
    pub(crate) measure: Measure,
}

impl Plan {
    pub(crate) fn check(self) -> Result<()> {
        let (rate, momentum) = (self.learning_rate, self.momentum);
        require_some("the number of epochs", self.epochs)?;
        require_some("the batch size", self.batch_size)?;
        let valid = rate > 0.0 && (rate as f32).is_finite();
        require(valid, "the learning rate", "finite and above 0", rate)?;
        let valid = (0.0..1.0).contains(&momentum);
        require(valid, "the momentum", "from 0 to below 1", momentum)?;
        self.early_stopping.map_or(Ok(()), EarlyStopping::check)?;
        self.max_norm.map(max_norm::check).transpose().map(drop)
    }

    pub(crate) fn check_data(
        self,
        model: &Model,
        data: &dyn Examples,
        validation: Option<&dyn Examples>,
    ) -> Result<()> {
        model.check(data)?;
        match validation {
            Some(validation) => model.check(validation),
            None if self.early_stopping.is_some() => Err(Error::NoValidation),
            None => Ok(()),
        }
    }
}

/// Where a run is.
pub(crate) struct Clock {
    plan: Plan,
    steps: u64,
    total: u64,
    last_rate: f64,
    started: Instant,
}

impl Clock {
    pub(crate) fn start(plan: Plan, steps_an_epoch: usize) -> Self {
        Self {
            plan,
            steps: 0,
            total: (steps_an_epoch as u64).saturating_mul(plan.epochs as u64),
            last_rate: plan.learning_rate,
            started: Instant::now(),
        }
    }

    /// The planned rate of the next step.
    pub(crate) fn rate(&self) -> f64 {
        let done = (self.steps as f64 / self.total as f64).min(1.0);
        self.plan.learning_rate * self.plan.schedule.factor(done)
    }

    /// Counts a step that was taken at this `rate`.
    pub(crate) fn tick(&mut self, rate: f64) {
        (self.steps, self.last_rate) = (self.steps + 1, rate);
    }

    /// The steps so far, and those of the whole run.
    pub(super) fn steps(&self) -> [u64; 2] {
        [self.steps, self.total]
    }

    pub(crate) fn progress(&self) -> Progress<'static> {
        Progress::Step {
            done: self.steps,
            total: self.total,
        }
    }

    pub(crate) fn epoch(&self, number: usize, train: f64, validation: Option<f64>) -> Epoch {
        Epoch {
            number,
            steps: self.steps,
            elapsed: self.started.elapsed(),
            learning_rate: self.last_rate,
            train,
            validation,
            penalties: Vec::new(),
            structure: None,
            swap_rates: Vec::new(),
        }
    }
}

/// A run that [`follow`] can take from epoch to epoch.
pub(crate) trait Course {
    type Model: Into<Model>;

    /// Takes an epoch's steps, unless the callback breaks them off.
    fn epoch(&mut self) -> Result<ControlFlow<()>>;

    /// The model as it is now, or `None` if it [`has_diverged`].
    fn model(&self) -> Option<Self::Model>;

    fn measure(&self, number: usize, model: &Self::Model) -> Result<Epoch>;

    fn report(&mut self, progress: Progress<'_>) -> ControlFlow<()>;
}

pub(crate) fn follow<C: Course>(
    mut course: C,
    start: C::Model,
    plan: Plan,
) -> Result<Trained<C::Model>> {
    let mut kept = Trained {
        model: start,
        model_epoch: 0,
        history: Vec::new(),
        stop: Stop::Finished,
    };
    let (stopping, mut best) = (plan.early_stopping, None);
    for number in 1..=plan.epochs {
        let steps_flow = course.epoch()?;
        let Some(model) = course.model() else {
            kept.stop = Stop::Diverged;
            return Err(Error::Diverged {
                epoch: number,
                last_good: Box::new(kept.map(Into::into)),
            });
        };
        let epoch = course.measure(number, &model)?;
        // On few rows the share of errors stays level while a model still learns.
        let is_best = (epoch.validation.zip(best)).is_none_or(|(figure, best)| {
            plan.measure.is_better(figure, best)
                || plan.measure == Measure::ClassError && figure == best
        });
        if stopping.is_none() || is_best {
            (best, kept.model, kept.model_epoch) = (epoch.validation, model, number);
        }
        let epoch_flow = course.report(Progress::Epoch(&epoch));
        kept.history.push(epoch);

        if steps_flow.is_break() || epoch_flow.is_break() {
            kept.stop = Stop::Interrupted;
            break;
        }
        if stopping.is_some_and(|stopping| stopping.gives_up(kept.model_epoch, number)) {
            kept.stop = Stop::Early;
            break;
        }
    }
    Ok(kept)
}

/// Whether a parameter is NaN or absurdly large.
pub(crate) fn has_diverged<'a>(mut parameters: impl Iterator<Item = &'a Tensor<2>>) -> bool {
    !parameters.all(|tensor| match Backend::is_cpu(&tensor.device()) {
        true => with_values(tensor.clone(), |values| {
            values.iter().all(|value| value.abs() < LARGEST_SANE)
        }),
        false => (tensor.clone().abs().lower_elem(LARGEST_SANE).all()).into_scalar(),
    })
}
