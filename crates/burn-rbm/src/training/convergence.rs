//! Running until more epochs no longer help.
//!
//! A rate that falls to zero makes any run look settled at its end, and a network can sit on a
//! plateau for most of a run. So the test is whether a run twice as long ends any better.

use crate::Result;
use crate::state::Exact;
use crate::state::State;

/// A model whose training loss is this share of a constant answer's has nothing left to learn.
const SOLVED: f64 = 0.02;

/// A run gains if twice the epochs take this share off its loss.
const LEAST_GAIN: f64 = 0.03;

/// A run that does not gain may be on a plateau, and still goes on up to so many steps.
const PLATEAU_STEPS: u64 = 25_000;

/// A run whose loss is this many times its best has begun to overfit.
const OVERFIT: f64 = 1.15;

/// A model's loss, as a share of that of the best constant answer.
#[derive(Clone, Copy)]
pub(crate) struct Loss {
    pub(crate) train: f64,
    pub(crate) validation: Option<f64>,
    /// Whether a simpler model does better, so that a level loss is surely a plateau.
    pub(crate) is_beaten: bool,
}

impl Loss {
    pub(super) fn is_solved(self) -> bool {
        self.train <= SOLVED
    }

    fn watched(self) -> f64 {
        self.validation.unwrap_or(self.train)
    }
}

/// What a second run, with some of the training rows held out, has shown.
pub(crate) enum Trial {
    /// So many epochs suit those rows best.
    Epochs(usize),
    /// The data has no rows to spare.
    Impossible,
    Interrupted,
}

/// What twice the epochs promise.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outlook {
    Nothing,
    /// The loss is level.
    Plateau,
    Gain,
}

#[derive(Default)]
pub(super) struct Convergence {
    /// The lowest loss at which the run was made longer.
    best: Option<f64>,
    /// The epochs that a trial has chosen.
    pub(super) target: Option<usize>,
}

impl Convergence {
    /// Whether the model of an earlier end is kept until a later one beats it.
    pub(super) fn holds_a_model(&self) -> bool {
        self.best.is_some()
    }

    pub(super) fn is_best(&self, loss: Loss) -> bool {
        self.best.is_none_or(|best| loss.watched() < best)
    }

    /// For a run that has taken so many `steps`.
    pub(super) fn outlook(&self, loss: Loss, steps: u64) -> Outlook {
        let ratio = self.best.map_or(0.0, |best| loss.watched() / best);
        if loss.is_solved() {
            Outlook::Nothing
        } else if ratio < 1.0 - LEAST_GAIN || loss.is_beaten {
            Outlook::Gain
        } else if ratio < OVERFIT && 2 * steps <= PLATEAU_STEPS {
            Outlook::Plateau
        } else {
            Outlook::Nothing
        }
    }

    /// Notes the loss at which the run is made twice as long.
    pub(super) fn go_on_from(&mut self, loss: Loss) {
        if self.is_best(loss) {
            self.best = Some(loss.watched());
        }
    }

    pub(super) fn save(&self, state: &mut State) {
        state.put("loss", self.best.map(Exact));
        state.put("target", self.target);
    }

    pub(super) fn restore(&mut self, state: &State) -> Result<()> {
        self.best = state.get::<Option<Exact>>("loss")?.map(|loss| loss.0);
        self.target = state.get("target")?;
        Ok(())
    }
}
