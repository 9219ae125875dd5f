//! What steps hand on to each other.

use super::{Chains, Offsets, Sampler};
use crate::Result;
use crate::machine::{Machine, ZeroSum};
use crate::primitives::Primitives;
use crate::sampling::Ensemble;
use crate::state::State;

/// Both parts begin with the first step, if the settings call for them.
#[derive(Debug)]
pub(crate) struct Memory<M> {
    pub(crate) chains: Option<Ensemble<M>>,
    pub(super) offsets: Option<Offsets<M>>,
}

impl<M> Default for Memory<M> {
    fn default() -> Self {
        Self {
            chains: None,
            offsets: None,
        }
    }
}

impl<M: Clone> Memory<M> {
    /// See [`Epoch::swap_rates`](crate::Epoch::swap_rates).
    pub(crate) fn swap_rates(&self) -> Vec<f64> {
        self.chains
            .as_ref()
            .map(Ensemble::swap_rates)
            .unwrap_or_default()
    }

    /// Confines the machine's weights, and says whether they changed.
    ///
    /// A centered step moves the biases to make up for that of the weights. If that were undone for
    /// the weights alone, the biases would drift for as long as the weights were at their limit.
    pub(crate) fn confine<P: Primitives<Matrix = M>>(&self, machine: &mut Machine<P>) -> bool {
        let change = machine.confine();
        if let Some((offsets, change)) = self.offsets.as_ref().zip(change.as_ref()) {
            offsets.follow(machine, change);
        }
        change.is_some()
    }

    /// Takes from a step of the weights the part that has left the gauge, and from that of the biases
    /// what centering added for it.
    pub(crate) fn keep_zero_sums<P: Primitives<Matrix = M>>(
        &self,
        machine: &mut Machine<P>,
        zero_sum: &ZeroSum<M>,
    ) {
        let change = zero_sum.project(machine);
        if let Some(offsets) = &self.offsets {
            offsets.follow_term(machine, &change);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.chains.is_none() && self.offsets.is_none()
    }

    pub(super) fn map<N>(self, change: impl Fn(M) -> N) -> Memory<N> {
        Memory {
            chains: self.chains.map(|chains| chains.map(&change)),
            offsets: self.offsets.map(|offsets| offsets.map(&change)),
        }
    }

    /// It keeps the chains of all the ranks, so that any number of them can go on.
    pub(super) fn save<P: Primitives<Matrix = M>>(&self, ops: &P, state: &mut State) -> Result<()> {
        if let Some(chains) = &self.chains {
            let chains = chains.whole(ops)?;
            state.put_part("chains", |state| chains.save(ops, state));
        }
        if let Some(offsets) = &self.offsets {
            state.put_part("offsets", |state| offsets.save(ops, state));
        }
        Ok(())
    }

    pub(super) fn restored<P: Primitives<Matrix = M>>(
        machine: &Machine<P>,
        settings: Chains,
        state: &State,
    ) -> Result<Self> {
        let [_, hidden] = machine.dims();
        let mut memory = Self::default();
        let chains = state.part("chains");
        if !chains.is_empty() && settings.sampler != Sampler::Cd {
            let chains = Ensemble::restored(&machine.ops, hidden, settings.temperatures, &chains)?;
            memory.chains = Some(chains);
        }
        let offsets = state.part("offsets");
        if !offsets.is_empty() {
            memory.offsets = Some(Offsets::restored(machine, &offsets)?);
        }
        Ok(memory)
    }
}
