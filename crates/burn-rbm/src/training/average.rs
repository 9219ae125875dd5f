//! The mean of the parameters over the last steps of a run (Polyak and Juditsky 1992).

use crate::model::{Machine, Parameters};
use crate::primitives::Primitives;
use crate::{Result, State};

/// It takes about so many evenly spaced steps into the mean. More would only cost time.
const SNAPSHOTS: u64 = 1000;

pub(super) struct Average<M> {
    /// The steps that come before the mean.
    start: u64,
    period: u64,
    count: f32,
    mean: Option<Parameters<M>>,
}

impl<M: Clone> Average<M> {
    /// Over the last `share` of a run of `total` steps.
    pub(super) fn new(share: f64, total: u64) -> Self {
        let length = (share * total as f64).round() as u64;
        Self {
            start: total.saturating_sub(length),
            period: length.div_ceil(SNAPSHOTS).max(1),
            count: 0.0,
            mean: None,
        }
    }

    /// Shows it the `machine` after so many `steps`.
    pub(super) fn observe<P: Primitives<Matrix = M>>(&mut self, machine: &Machine<P>, steps: u64) {
        if steps <= self.start || !(steps - self.start).is_multiple_of(self.period) {
            return;
        }
        self.count += 1.0;
        let (ops, share) = (&machine.ops, self.count.recip());
        self.mean = Some(match self.mean.take() {
            None => machine.parameters.clone(),
            Some(mean) => (mean.zip(machine.parameters.as_ref()))
                .map(|(mean, new)| ops.add_scaled(ops.scale(mean, 1.0 - share), new, share)),
        });
    }

    pub(super) fn save<P: Primitives<Matrix = M>>(&self, ops: &P, state: &mut State) {
        state.put_count("count", self.count as u64);
        self.mean.iter().for_each(|mean| mean.save(ops, state));
    }

    /// A run that has been lengthened drops a mean whose time is now still to come.
    pub(super) fn restore<P: Primitives<Matrix = M>>(
        &mut self,
        machine: &Machine<P>,
        state: &State,
        steps: u64,
    ) -> Result<()> {
        let count = state.count("count")?;
        self.mean = None;
        self.count = 0.0;
        if count > 0 && steps > self.start {
            self.mean = Some(machine.parameters.restored(&machine.ops, state)?);
            self.count = count as f32;
        }
        Ok(())
    }

    /// `None` until it has begun.
    pub(super) fn mean(&self) -> Option<&Parameters<M>> {
        self.mean.as_ref()
    }
}
