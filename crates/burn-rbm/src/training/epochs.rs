//! The loop over the epochs and the steps, which every kind of training shares.
//!
//! Every rank of a team runs it. They agree on whatever steers it, since their clocks, their signals and
//! their processors differ.

use std::ops::ControlFlow;
use std::time::Instant;

use super::convergence::{Convergence, Outlook};
use super::divergence::lowered;
use super::ledger::{restore_history, save_history};
use super::{
    Checkpoint, Clock, Epoch, Feed, Hooks, Identity, Loss, OnDivergence, Origin, Plan, Progress,
    Saver, Stop, Trained, Trial,
};
use crate::state::{Exact, State, unfit};
use crate::{Batch, Error, Measure, Result, Team};

/// What differs between the kinds of training.
pub(crate) trait Training {
    type Model;

    fn identity(&self) -> &Identity;

    fn clock(&mut self) -> &mut Clock;

    /// Takes a step, and counts it on the clock.
    fn step(&mut self, batch: Batch) -> Result<()>;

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
    fn save(&self, kept: &Self::Model, state: &mut State) -> Result<()>;

    /// Goes back to what was saved at the clock's step, and gives the kept model.
    fn restore(&mut self, state: &State) -> Result<Self::Model>;
}

pub(crate) fn run_epochs<T: Training>(
    training: T,
    feed: Feed<'_>,
    start: T::Model,
    plan: Plan,
    mut hooks: Hooks<'_>,
) -> Result<Trained<T::Model>> {
    let resumed = hooks.resumed.take();
    let mut epochs = EpochLoop::new(training, feed, start, plan, hooks)?;
    if let Some(checkpoint) = resumed {
        epochs.restore(&checkpoint.state)?;
    }
    let steps = epochs.training.clock().steps();
    epochs.team.require_same("checkpoint", steps)?;
    epochs.save()?;
    epochs.training.clock().restart();
    let mut stop = epochs.finish()?;
    while stop == Stop::Diverged && epochs.start_again()? {
        stop = epochs.finish()?;
    }
    epochs.outcome(stop)
}

struct EpochLoop<'a, 'd, T: Training> {
    training: T,
    feed: Feed<'d>,
    team: Team,
    /// The plan with any lower rate, and any more epochs, that the run has come to.
    plan: Plan,
    first_plan: Plan,
    /// What a run that retries goes back to.
    first_state: Option<State>,
    convergence: Convergence,
    steps_an_epoch: u64,
    hooks: Hooks<'a>,
    kept: Trained<T::Model>,
}

impl<'a, 'd, T: Training> EpochLoop<'a, 'd, T> {
    fn new(
        training: T,
        feed: Feed<'d>,
        start: T::Model,
        plan: Plan,
        hooks: Hooks<'a>,
    ) -> Result<Self> {
        let mut first_state = (plan.on_divergence == OnDivergence::Retry).then(State::default);
        if let Some(state) = &mut first_state {
            training.save(&start, state)?;
        }
        Ok(Self {
            team: feed.team(),
            steps_an_epoch: feed.steps(plan.batch_size) as u64,
            kept: Trained {
                model: start,
                model_epoch: 0,
                history: Vec::new(),
                stop: Stop::Finished,
                learning_rate: plan.learning_rate,
            },
            convergence: Convergence::default(),
            first_plan: plan,
            first_state,
            training,
            feed,
            plan,
            hooks,
        })
    }

    /// The model as it is now, unless it has diverged.
    fn model(&self) -> Result<Option<T::Model>> {
        let model = self.training.model();
        let has_diverged = self.team.any(model.is_none())?;
        Ok(model.filter(|_| !has_diverged))
    }

    fn is_sound(&self, model: &T::Model) -> Result<bool> {
        Ok(!self.team.any(!self.training.is_sound(model))?)
    }

    fn outcome(mut self, stop: Stop) -> Result<Trained<T::Model>> {
        if stop == Stop::Diverged && self.plan.early_stopping.is_none() {
            self.kept.history.truncate(self.kept.model_epoch);
        }
        if stop == Stop::Diverged && !self.hooks.keeps_last_good {
            let epoch = self.kept.history.len() + 1;
            return Err(Error::Diverged { epoch });
        }
        Ok(Trained {
            stop,
            learning_rate: self.plan.learning_rate,
            ..self.kept
        })
    }

    fn finish(&mut self) -> Result<Stop> {
        let stop = loop {
            let done = self.kept.history.len();
            let stopping = self.plan.early_stopping;
            if stopping.is_some_and(|stopping| stopping.gives_up(self.kept.model_epoch, done)) {
                break Stop::Early;
            } else if done == self.plan.epochs
                && let ControlFlow::Break(stop) = self.extend()?
            {
                break stop;
            }
            let steps_flow = self.take_steps()?;
            let Some(model) = self.model()? else {
                return Ok(Stop::Diverged);
            };
            let is_sound = self.is_sound(&model)?;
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
            None => self
                .model()?
                .map_or(Ok(false), |model| self.is_sound(&model))?,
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
        self.training.clock().rewind();
        self.kept.model = self.training.restore(state)?;
        self.kept.model_epoch = 0;
        self.kept.history.clear();
        self.convergence = Convergence::default();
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
        let Some(model) = self.model()? else {
            return finished;
        };
        let Some(loss) = self.training.loss(&model)? else {
            return finished;
        };
        if loss.validation.is_none() && !loss.is_solved() && self.convergence.target.is_none() {
            match self.training.trial(self.plan, &mut self.hooks.callback)? {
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
            None => self
                .convergence
                .outlook(loss, self.training.clock().steps()),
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
        let total = self.plan.steps(self.feed.rows());
        self.training.clock().replan(learning_rate, total);
    }

    /// A callback that wants the run to end says so again after the next step.
    fn announce(&mut self, news: Progress<'_>) {
        let _ = (self.hooks.callback)(news);
    }

    /// The steps that have been taken of the epoch that is open.
    fn position(&mut self) -> Option<u64> {
        let before = self
            .steps_an_epoch
            .checked_mul(self.kept.history.len() as u64)?;
        let position = self.training.clock().steps().checked_sub(before);
        position.filter(|&position| position <= self.steps_an_epoch)
    }

    /// Takes the rest of an epoch's steps, unless the callback breaks them off.
    fn take_steps(&mut self) -> Result<ControlFlow<()>> {
        let done = self.position().unwrap_or(0) as usize;
        for batch in self
            .feed
            .epoch(self.kept.history.len(), self.plan.batch_size, done)
        {
            self.training.step(batch?)?;
            let flow = (self.hooks.callback)(self.training.clock().progress());
            let is_due = self.hooks.saver.as_ref().is_some_and(Saver::is_due);
            let wishes = self.team.all((flow.is_break(), is_due))?;
            if wishes.iter().any(|&(stops, _)| stops) {
                return Ok(ControlFlow::Break(()));
            }
            if wishes.iter().any(|&(_, is_due)| is_due) {
                self.save()?;
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn close_epoch(&mut self, model: T::Model, is_sound: bool) -> Result<ControlFlow<()>> {
        let kept = &mut self.kept;
        let measure = self.plan.measure;
        let epoch = self.training.clock().epoch(kept.history.len() + 1);
        let mut epoch = self.training.measure(epoch, &model)?;
        epoch.validation = self.team.first(epoch.validation)?;
        // The epoch's time includes its measuring.
        epoch.elapsed = self.training.clock().elapsed();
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
            kept.model = model;
            kept.model_epoch = epoch.number;
        }
        let flow = (self.hooks.callback)(Progress::Epoch(&epoch));
        kept.history.push(epoch);
        Ok(match self.team.any(flow.is_break())? {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        })
    }

    /// A state that has diverged does not replace a good one. All ranks give their chains, whichever
    /// of them saves.
    fn save(&mut self) -> Result<()> {
        if !self.team.any(self.hooks.saver.is_some())? {
            return Ok(());
        }
        let started = Instant::now();
        let is_sane = self.model()?.is_some();
        let checkpoint = is_sane.then(|| self.checkpoint()).transpose()?;
        match &mut self.hooks.saver {
            Some(saver) => saver.save(checkpoint, started),
            None => Ok(()),
        }
    }

    fn checkpoint(&mut self) -> Result<Checkpoint> {
        let mut state = State::default();
        self.training.identity().save(&mut state);
        self.training.save(&self.kept.model, &mut state)?;
        state.put_part("clock", |state| self.training.clock().save(state));
        state.put_part("plan", |state| {
            state.put("rate", Exact(self.plan.learning_rate));
            state.put("epochs", self.plan.epochs);
            self.convergence.save(state);
        });
        state.put("kept_epoch", self.kept.model_epoch);
        save_history(&self.kept.history, &mut state);
        Ok(Checkpoint::new(state))
    }

    fn restore(&mut self, state: &State) -> Result<()> {
        if !state.part(Origin::PART).is_empty() {
            return Err(Error::other_run("the training", "a session", "a whole run"));
        }
        self.training.identity().require_same(state)?;
        self.training.clock().restore(&state.part("clock"))?;
        self.restore_plan(&state.part("plan"))?;
        self.kept.history = restore_history(state)?;
        self.kept.model_epoch = state.get("kept_epoch")?;
        if self.position().is_none() || self.kept.model_epoch > self.kept.history.len() {
            return Err(unfit("history"));
        }
        if self.training.clock().steps() > self.training.clock().total() {
            let reached = self.training.clock().steps().div_ceil(self.steps_an_epoch);
            let epochs = self.plan.epochs;
            return Err(Error::CheckpointBeyondEnd { reached, epochs });
        }
        self.kept.model = self.training.restore(state)?;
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
