//! The loop over the epochs and the steps, which every kind of training shares.

use std::ops::ControlFlow;

use burn::Tensor;

use super::convergence::{Convergence, Outlook};
use super::divergence::lowered;
use super::ledger::{restore_history, save_history};
use super::{
    Clock, Epoch, Feed, Hooks, Identity, Loss, OnDivergence, Plan, Progress, Stop, Trained, Trial,
};
use crate::store::{Exact, unfit};
use crate::{Checkpoint, Error, Measure, Model, Result, State};

/// What differs between the kinds of training.
pub(crate) trait Course {
    type Model: Into<Model>;

    fn identity(&self) -> Identity;

    /// Takes a step and counts it. `rows` numbers the batch's rows, unless they are of a stream.
    fn step(&mut self, batch: Tensor<2>, rows: &[usize], clock: &mut Clock);

    /// The model as it is now, or `None` if it [has diverged](super::has_diverged).
    fn model(&self) -> Option<Self::Model>;

    /// Whether a `model` whose parameters are sane is also fit to be handed on.
    fn is_sound(&self, _model: &Self::Model) -> bool {
        true
    }

    /// What a `model` has left to learn, for a run that goes on until it has converged.
    fn loss(&self, _model: &Self::Model) -> Result<Option<Loss>> {
        Ok(None)
    }

    /// Follows the `plan` from the first model again, with some of the rows held out.
    fn trial(
        &self,
        _plan: Plan,
        _callback: &mut dyn FnMut(Progress<'_>) -> ControlFlow<()>,
    ) -> Result<Trial> {
        Ok(Trial::Impossible)
    }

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
    let first_state = (plan.on_divergence == OnDivergence::Retry).then(|| {
        let mut state = State::default();
        course.save(&start, &mut state);
        state
    });
    let mut journey = Journey {
        first_state,
        first_plan: plan,
        convergence: Convergence::default(),
        identity: course.identity().with("rows", feed.rows()),
        clock: Clock::start(plan, steps_an_epoch),
        kept: Trained {
            model: start,
            model_epoch: 0,
            history: Vec::new(),
            stop: Stop::Finished,
            learning_rate: plan.learning_rate,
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
    let mut stop = journey.finish()?;
    while stop == Stop::Diverged && journey.start_again()? {
        stop = journey.finish()?;
    }
    if stop == Stop::Diverged && plan.early_stopping.is_none() {
        journey.kept.history.truncate(journey.kept.model_epoch);
    }
    let trained = Trained {
        stop,
        learning_rate: journey.plan.learning_rate,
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
    /// The plan with any lower rate, and any more epochs, that the run has come to.
    plan: Plan,
    first_plan: Plan,
    /// What a run that retries goes back to.
    first_state: Option<State>,
    convergence: Convergence,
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
            } else if done == self.plan.epochs
                && let ControlFlow::Break(stop) = self.extend()?
            {
                break stop;
            }
            let steps_flow = self.take_steps()?;
            let Some(model) = self.course.model() else {
                return Ok(Stop::Diverged);
            };
            let is_sound = self.course.is_sound(&model);
            if steps_flow.is_break() {
                // The short epoch is for the caller alone; a resumed run completes it.
                self.save()?;
                return self.close_epoch(model, is_sound).map(|_| Stop::Interrupted);
            }
            // A run at a rate that was given goes on, since it may settle as the rate falls.
            if !is_sound && self.first_state.is_some() {
                return Ok(Stop::Diverged);
            }
            if self.close_epoch(model, is_sound)?.is_break() {
                break Stop::Interrupted;
            }
        };
        self.save()?;
        let has_sound_model = match self.plan.early_stopping {
            Some(_) => self.kept.model_epoch > 0,
            None => (self.course.model()).is_some_and(|model| self.course.is_sound(&model)),
        };
        match stop == Stop::Interrupted || has_sound_model {
            true => Ok(stop),
            false => Ok(Stop::Diverged),
        }
    }

    /// Goes back to the first step with a lower rate, if the run may.
    fn start_again(&mut self) -> Result<bool> {
        let rate = lowered(self.plan.learning_rate, self.first_plan.learning_rate);
        let Some((state, learning_rate)) = self.first_state.as_ref().zip(rate) else {
            return Ok(false);
        };
        self.kept.model = self.course.restore(state, 0)?;
        self.kept.model_epoch = 0;
        self.kept.history.clear();
        self.convergence = Convergence::default();
        self.clock.rewind();
        self.replan(self.first_plan.epochs, learning_rate);
        self.announce(Progress::Restarted { learning_rate });
        self.save()?;
        Ok(true)
    }

    /// Doubles the epochs of a run that has had them all, or else says why it ends.
    fn extend(&mut self) -> Result<ControlFlow<Stop>> {
        let finished = Ok(ControlFlow::Break(Stop::Finished));
        let Some(most_epochs) = self.plan.most_epochs else {
            return finished;
        };
        let Some(model) = self.course.model() else {
            return finished;
        };
        let Some(loss) = self.course.loss(&model)? else {
            return finished;
        };
        if loss.validation.is_none() && !loss.is_solved() && self.convergence.target.is_none() {
            match self.course.trial(self.plan, &mut self.hooks.callback)? {
                Trial::Epochs(epochs) => self.convergence.target = Some(epochs),
                Trial::Interrupted => return Ok(ControlFlow::Break(Stop::Interrupted)),
                Trial::Impossible => {}
            }
        }
        let done = self.plan.epochs;
        let outlook = match self.convergence.target {
            Some(_) if loss.is_solved() => Outlook::Nothing,
            Some(target) if done < target || loss.is_beaten => Outlook::Gain,
            Some(_) => Outlook::Nothing,
            None => self.convergence.outlook(loss, self.clock.steps()),
        };
        if self.plan.early_stopping.is_none() && self.convergence.is_best(loss) {
            self.kept.model = model;
            self.kept.model_epoch = done;
        }
        let epochs = done.saturating_mul(2);
        if outlook == Outlook::Gain && epochs > most_epochs {
            self.announce(Progress::CutShort { epochs: done });
        }
        if outlook == Outlook::Nothing || epochs > most_epochs {
            return finished;
        }
        if self.convergence.target.is_none() {
            self.convergence.go_on_from(loss);
        }
        self.replan(epochs, self.plan.learning_rate);
        self.announce(Progress::Extended { epochs });
        Ok(ControlFlow::Continue(()))
    }

    fn replan(&mut self, epochs: usize, learning_rate: f64) {
        self.plan.epochs = epochs;
        self.plan.learning_rate = learning_rate;
        self.clock.replan(self.plan, self.steps_an_epoch);
    }

    /// A callback that wants the run to end says so again after the next step.
    fn announce(&mut self, news: Progress<'_>) {
        let _ = (self.hooks.callback)(news);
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
        for batch in self.feed.epoch(self.kept.history.len(), size, done) {
            let (rows, batch) = batch?;
            self.course.step(batch, &rows, &mut self.clock);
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

    fn close_epoch(&mut self, model: C::Model, is_sound: bool) -> Result<ControlFlow<()>> {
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
        let replaces = match self.plan.early_stopping {
            Some(_) => is_best,
            None => !self.convergence.holds_a_model(),
        };
        if is_sound && replaces {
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
            state.put_part("plan", |state| {
                state.put("rate", Exact(self.plan.learning_rate));
                state.put("epochs", self.plan.epochs);
                self.convergence.save(state);
            });
            state.put("kept_epoch", self.kept.model_epoch);
            save_history(&self.kept.history, &mut state);
            Some(Checkpoint::new(state))
        })
    }

    fn restore(&mut self, state: &State) -> Result<()> {
        self.identity.require_same(state)?;
        self.clock.restore(&state.part("clock"))?;
        self.restore_plan(&state.part("plan"))?;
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

    /// A checkpoint without this part is of a run that kept to its first plan.
    fn restore_plan(&mut self, state: &State) -> Result<()> {
        if state.is_empty() {
            return Ok(());
        }
        let mut epochs = self.plan.epochs;
        if self.plan.most_epochs.is_some() {
            self.convergence.restore(state)?;
            epochs = epochs.max(state.get("epochs")?);
        }
        self.replan(epochs, state.get::<Exact>("rate")?.0);
        if epochs > self.first_plan.epochs {
            self.announce(Progress::Extended { epochs });
        }
        self.plan.check().map_err(|_| unfit("plan"))
    }
}
