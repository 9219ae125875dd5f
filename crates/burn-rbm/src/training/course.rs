//! The loop over the epochs and the steps, which every kind of training shares.

use std::ops::ControlFlow;

use burn::Tensor;

use super::ledger::{restore_history, save_history};
use super::{Clock, Epoch, Feed, Hooks, Identity, Plan, Progress, Stop, Trained};
use crate::examples::with_values;
use crate::store::unfit;
use crate::{Backend, Checkpoint, Error, Measure, Model, Result, State};

/// A logistic unit saturates at inputs of 20. No model that still learns has a parameter this big.
const LARGEST_SANE: f32 = 1e4;

/// What differs between the kinds of training.
pub(crate) trait Course {
    type Model: Into<Model>;

    fn identity(&self) -> Identity;

    /// Takes a step and counts it. `rows` numbers the batch's rows, unless they are of a stream.
    fn step(&mut self, batch: Tensor<2>, rows: &[usize], clock: &mut Clock);

    /// The model as it is now, or `None` if it [`has_diverged`].
    fn model(&self) -> Option<Self::Model>;

    /// Fills in the figures of an `epoch`.
    fn measure(&self, epoch: Epoch, model: &Self::Model) -> Result<Epoch>;

    /// Keeps all that steps have changed, and the model that is `kept` from an earlier epoch.
    fn save(&self, kept: &Self::Model, state: &mut State);

    /// Goes back to what was saved after so many `steps`, and gives the kept model.
    fn restore(&mut self, state: &State, steps: u64) -> Result<Self::Model>;
}

pub(crate) fn follow<C: Course>(
    course: C,
    feed: Feed<'_>,
    start: C::Model,
    plan: Plan,
    mut hooks: Hooks<'_>,
) -> Result<Trained<C::Model>> {
    let steps_an_epoch = feed.steps(plan.batch_size) as u64;
    let resumed = hooks.resumed.take();
    let mut journey = Journey {
        identity: course.identity().with("rows", feed.rows()),
        clock: Clock::start(plan, steps_an_epoch),
        kept: Trained {
            model: start,
            model_epoch: 0,
            history: Vec::new(),
            stop: Stop::Finished,
        },
        course,
        feed,
        plan,
        steps_an_epoch,
        hooks,
    };
    if let Some(checkpoint) = resumed {
        journey.restore(&checkpoint.state)?;
    }
    journey.save()?;
    journey.clock.restart();
    let stop = journey.finish()?;
    let trained = Trained {
        stop,
        ..journey.kept
    };
    match stop {
        Stop::Diverged => Err(Error::Diverged {
            epoch: trained.history.len() + 1,
            last_good: Box::new(trained.map(Into::into)),
        }),
        _ => Ok(trained),
    }
}

struct Journey<'a, 'd, C: Course> {
    course: C,
    feed: Feed<'d>,
    plan: Plan,
    steps_an_epoch: u64,
    hooks: Hooks<'a>,
    identity: Identity,
    clock: Clock,
    kept: Trained<C::Model>,
}

impl<C: Course> Journey<'_, '_, C> {
    fn finish(&mut self) -> Result<Stop> {
        let stop = loop {
            let (done, stopping) = (self.kept.history.len(), self.plan.early_stopping);
            if stopping.is_some_and(|stopping| stopping.gives_up(self.kept.model_epoch, done)) {
                break Stop::Early;
            } else if done == self.plan.epochs {
                break Stop::Finished;
            }
            let steps_flow = self.take_steps()?;
            let Some(model) = self.course.model() else {
                return Ok(Stop::Diverged);
            };
            if steps_flow.is_break() {
                // The short epoch is for the caller alone; a resumed run completes it.
                self.save()?;
                return self.close_epoch(model).map(|_| Stop::Interrupted);
            }
            if self.close_epoch(model)?.is_break() {
                break Stop::Interrupted;
            }
        };
        self.save()?;
        Ok(stop)
    }

    /// The steps that have been taken of the epoch that is open.
    fn position(&self) -> Option<u64> {
        let before = self
            .steps_an_epoch
            .checked_mul(self.kept.history.len() as u64)?;
        (self.clock.steps().checked_sub(before)).filter(|&position| position <= self.steps_an_epoch)
    }

    /// Takes the rest of an epoch's steps, unless the callback breaks them off.
    fn take_steps(&mut self) -> Result<ControlFlow<()>> {
        let (size, done) = (self.plan.batch_size, self.position().unwrap_or(0) as usize);
        let (order, batches) = self.feed.epoch(self.kept.history.len(), size, done);
        let mut rows = order.chunks(size);
        for batch in batches {
            (self.course).step(batch?, rows.next().unwrap_or_default(), &mut self.clock);
            if (self.hooks.callback)(self.clock.progress()).is_break() {
                return Ok(ControlFlow::Break(()));
            }
            if self
                .hooks
                .saver
                .as_ref()
                .is_some_and(|saver| saver.is_due())
            {
                self.save()?;
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn close_epoch(&mut self, model: C::Model) -> Result<ControlFlow<()>> {
        let (kept, measure) = (&mut self.kept, self.plan.measure);
        let mut epoch = (self.course).measure(self.clock.epoch(kept.history.len() + 1), &model)?;
        // The epoch's time includes its measuring.
        epoch.elapsed = self.clock.elapsed();
        let best =
            (kept.model_epoch.checked_sub(1)).and_then(|index| kept.history[index].validation);
        // On few rows the share of errors stays level while a model still learns.
        let is_best = (epoch.validation.zip(best)).is_none_or(|(figure, best)| {
            measure.is_better(figure, best) || measure == Measure::ClassError && figure == best
        });
        if self.plan.early_stopping.is_none() || is_best {
            (kept.model, kept.model_epoch) = (model, epoch.number);
        }
        let flow = (self.hooks.callback)(Progress::Epoch(&epoch));
        kept.history.push(epoch);
        Ok(flow)
    }

    /// A state that has diverged does not replace a good one.
    fn save(&mut self) -> Result<()> {
        let Some(saver) = &mut self.hooks.saver else {
            return Ok(());
        };
        saver.save(|| {
            self.course.model()?;
            let mut state = State::default();
            self.identity.save(&mut state);
            self.course.save(&self.kept.model, &mut state);
            state.put_part("clock", |state| self.clock.save(state));
            state.put("kept_epoch", self.kept.model_epoch);
            save_history(&self.kept.history, &mut state);
            Some(Checkpoint::new(state))
        })
    }

    fn restore(&mut self, state: &State) -> Result<()> {
        self.identity.require_same(state)?;
        self.clock.restore(&state.part("clock"))?;
        self.kept.history = restore_history(state)?;
        self.kept.model_epoch = state.get("kept_epoch")?;
        if self.position().is_none() || self.kept.model_epoch > self.kept.history.len() {
            return Err(unfit("history"));
        }
        if self.clock.steps() > self.clock.total() {
            let reached = self.clock.steps().div_ceil(self.steps_an_epoch);
            return Err(Error::Resume(format!(
                "it has reached epoch {reached}, and the run is to end after {}",
                self.plan.epochs
            )));
        }
        self.kept.model = self.course.restore(state, self.clock.steps())?;
        Ok(())
    }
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
