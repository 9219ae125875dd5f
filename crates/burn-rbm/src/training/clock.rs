//! Where a run is.

use std::time::{Duration, Instant};

use super::{Epoch, Plan, Progress, Schedule};
use crate::Result;
use crate::state::Exact;
use crate::state::State;

pub(crate) struct Clock {
    first_rate: f64,
    schedule: Schedule,
    steps: u64,
    total: u64,
    last_rate: f64,
    /// The time before `started`, in a run that was resumed.
    earlier: Duration,
    started: Instant,
}

impl Clock {
    /// For a run of `total` steps.
    pub(crate) fn start(plan: Plan, total: u64) -> Self {
        Self {
            first_rate: plan.learning_rate,
            schedule: plan.schedule,
            steps: 0,
            total,
            last_rate: plan.learning_rate,
            earlier: Duration::ZERO,
            started: Instant::now(),
        }
    }

    /// Leaves out the time since it was started.
    pub(super) fn restart(&mut self) {
        self.started = Instant::now();
    }

    /// Follows another length or rate from here on.
    pub(super) fn replan(&mut self, first_rate: f64, total: u64) {
        self.first_rate = first_rate;
        self.total = total;
    }

    /// Goes back to the first step. The time runs on.
    pub(super) fn rewind(&mut self) {
        self.steps = 0;
    }

    /// The planned rate of the next step.
    pub(crate) fn rate(&self) -> f64 {
        let done = (self.steps as f64 / self.total as f64).min(1.0);
        self.first_rate * self.schedule.factor(done)
    }

    /// Counts a step that was taken at this `rate`.
    pub(crate) fn tick(&mut self, rate: f64) {
        self.steps += 1;
        self.last_rate = rate;
    }

    pub(super) fn steps(&self) -> u64 {
        self.steps
    }

    /// The steps of the whole run.
    pub(super) fn total(&self) -> u64 {
        self.total
    }

    pub(super) fn progress(&self) -> Progress<'static> {
        Progress::Step {
            done: self.steps,
            total: self.total,
        }
    }

    pub(super) fn elapsed(&self) -> Duration {
        self.earlier + self.started.elapsed()
    }

    pub(super) fn epoch(&self, number: usize) -> Epoch {
        Epoch {
            number,
            steps: self.steps,
            elapsed: self.elapsed(),
            learning_rate: self.last_rate,
            train: f64::NAN,
            validation: None,
            penalties: Vec::new(),
            evaluation: None,
            topography: None,
            swap_rates: Vec::new(),
        }
    }

    pub(super) fn save(&self, state: &mut State) {
        state.put_count("steps", self.steps);
        state.put_count("microseconds", self.elapsed().as_micros() as u64);
        state.put("rate", Exact(self.last_rate));
    }

    pub(super) fn restore(&mut self, state: &State) -> Result<()> {
        self.steps = state.count("steps")?;
        self.earlier = Duration::from_micros(state.count("microseconds")?);
        self.last_rate = state.get::<Exact>("rate")?.0;
        Ok(())
    }
}
