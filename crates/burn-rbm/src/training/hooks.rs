//! A run's ties to its caller: news, and checkpoints both ways.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::Progress;
use crate::{Checkpoint, Result};

/// Saving waits so many times as long as it last took, so that it costs a large model little.
const WORK_FOR_EACH_SAVING: u32 = 50;

type Callback<'a> = Box<dyn FnMut(Progress<'_>) -> ControlFlow<()> + 'a>;

pub(crate) struct Hooks<'a> {
    pub(crate) callback: Callback<'a>,
    pub(crate) saver: Option<Saver<'a>>,
    pub(crate) resumed: Option<Checkpoint>,
    pub(crate) keeps_last_good: bool,
}

impl Default for Hooks<'_> {
    fn default() -> Self {
        Self {
            callback: Box::new(|_| ControlFlow::Continue(())),
            saver: None,
            resumed: None,
            keeps_last_good: false,
        }
    }
}

pub(crate) struct Saver<'a> {
    save: Box<dyn FnMut(Checkpoint) -> Result<()> + 'a>,
    period: Duration,
    /// When it last saved, and how long that took.
    last: (Instant, Duration),
}

impl<'a> Saver<'a> {
    pub(crate) fn new(period: Duration, save: impl FnMut(Checkpoint) -> Result<()> + 'a) -> Self {
        Self {
            save: Box::new(save),
            period,
            last: (Instant::now(), Duration::ZERO),
        }
    }

    pub(super) fn is_due(&self) -> bool {
        let (saved, cost) = self.last;
        self.period.is_zero() || saved.elapsed() >= self.period.max(cost * WORK_FOR_EACH_SAVING)
    }

    /// Saves the `checkpoint`, if there is one. Making it `started` then.
    pub(super) fn save(&mut self, checkpoint: Option<Checkpoint>, started: Instant) -> Result<()> {
        checkpoint.map(&mut self.save).transpose()?;
        self.last = (Instant::now(), started.elapsed());
        Ok(())
    }
}
