//! The mean of the parameters over the last steps of a run (Polyak and Juditsky 1992).

use crate::Result;
use crate::machine::{Machine, Parameters};
use crate::primitives::Primitives;
use crate::state::State;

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
        let ops = &machine.ops;
        let share = self.count.recip();
        self.mean = Some(match self.mean.take() {
            None => machine.parameters().map(M::clone),
            Some(mean) => mean
                .zip(machine.parameters())
                .map(|(mean, new)| ops.add_scaled(ops.scale(mean, 1.0 - share), new, share)),
        });
    }

    pub(super) fn save<P: Primitives<Matrix = M>>(&self, machine: &Machine<P>, state: &mut State) {
        state.put_count("count", self.count as u64);
        if let Some(mean) = self.mean() {
            for (name, matrix) in machine.names().zip(mean).all() {
                state.put_matrix(name, &machine.ops, matrix);
            }
        }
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
            let own = machine.names().zip(machine.parameters());
            self.mean = Some(own.try_map(|(name, like)| state.matrix(name, &machine.ops, like))?);
            self.count = count as f32;
        }
        Ok(())
    }

    /// `None` until it has begun.
    pub(super) fn mean(&self) -> Option<Parameters<&M>> {
        self.mean.as_ref().map(Parameters::as_ref)
    }
}
