//! Taking a [`ContrastiveDivergence`] to and from a checkpoint of burn's `Learner`.

use burn::Tensor;

use super::{ContrastiveDivergence, Sampler};
use crate::primitives::Portable;
use crate::sampling::Ensemble;
use crate::state::State;
use crate::{BaseRates, Error, Rbm, Result};

impl ContrastiveDivergence {
    /// The persistent chains' hidden states.
    pub(crate) fn chains(&self) -> Option<&Tensor<2>> {
        self.memory.chains.as_ref().map(Ensemble::coldest)
    }

    /// The number of chains, if its config names one.
    pub(crate) fn chain_count(&self) -> Option<usize> {
        self.estimator.chains.count
    }

    /// All that its steps on this model have changed.
    pub(crate) fn state(&self, rbm: &Rbm) -> Result<State> {
        let mut state = State::default();
        state.put("temperatures", self.estimator.chains.temperatures);
        self.estimator
            .save(&portable(rbm), &self.memory, &mut state)?;
        if let Some(rates) = &self.estimator.base_rates {
            rates.save(&mut state);
        }
        Ok(state)
    }

    /// A state without chains, as that of plain CD is, leaves any that there are.
    pub(crate) fn restore(&mut self, rbm: &Rbm, state: &State) -> Result<()> {
        let was: usize = state.get("temperatures")?;
        let is = self.estimator.chains.temperatures;
        if was != is {
            return Err(Error::other_run("the number of temperatures", was, is));
        }
        let memory = self.estimator.restore(&rbm.machine(portable(rbm)), state)?;
        self.memory.offsets = memory.offsets;
        if memory.chains.is_some() {
            self.memory.chains = memory.chains;
        }
        self.estimator.base_rates = BaseRates::restored(rbm.visible_layer(), state)?;
        Ok(())
    }

    /// Goes on from the coldest `chains` alone, with noise that so many `steps` have not used.
    pub(crate) fn start_from(&mut self, chains: Tensor<2>, steps: u64) {
        let settings = self.estimator.chains;
        let persist = settings.sampler != Sampler::Cd;
        self.estimator.skip_steps(steps);
        self.memory.chains = persist.then(|| Ensemble::new(chains, settings.temperatures));
    }
}

fn portable(rbm: &Rbm) -> Portable {
    Portable::new(&rbm.device().without_autodiff())
}
