//! Taking a [`ContrastiveDivergence`] to and from a checkpoint of burn's `Learner`.

use burn::Tensor;

use super::{ContrastiveDivergence, Sampler};
use crate::primitives::Portable;
use crate::sampling::Ensemble;
use crate::state::State;
use crate::{BaseRates, Rbm, Result};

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
    pub(crate) fn state(&self, rbm: &Rbm) -> State {
        let mut state = State::default();
        self.estimator
            .save(&portable(rbm), &self.memory, &mut state);
        if let Some(rates) = &self.estimator.base_rates {
            let dims = [rates.biases().len()];
            state.put_array("base_rates.biases", &dims, rates.biases());
            state.put_array("base_rates.deviations", &dims, rates.deviations());
        }
        state
    }

    /// A state without chains, as that of plain CD is, leaves any that there are.
    pub(crate) fn restore(&mut self, rbm: &Rbm, state: &State) -> Result<()> {
        let memory = self.estimator.restore(&rbm.machine(portable(rbm)), state)?;
        self.memory.offsets = memory.offsets;
        if memory.chains.is_some() {
            self.memory.chains = memory.chains;
        }
        let rates = state.part("base_rates");
        if !rates.is_empty() {
            let layer = rbm.visible_layer().clone();
            let rates = BaseRates::new(layer, rates.array("biases")?, rates.array("deviations")?)?;
            self.estimator.base_rates = Some(rates);
        }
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
