//! What a session takes from its first model and data, beside the parameters.

use burn::Tensor;
use burn_rbm_kernels::Noise;

use crate::batch::epoch_rows;
use crate::state::{State, unfit};
use crate::tensors::values;
use crate::{BaseRates, Examples, Rbm, Result};

/// A session's checkpoint holds it, since a stream's first chunk may be gone by then.
#[derive(Clone)]
pub(super) struct Origin {
    /// Of the steps' noise and the shuffling.
    pub(super) seed: u64,
    /// Those of an epoch.
    pub(super) rows: usize,
    /// A digest of the rows' weights, in a whole run. A session may go on with any chunk.
    pub(super) weights: Option<u64>,
    /// A session takes gaps, and tempers, only if it has them.
    pub(super) base_rates: Option<BaseRates>,
}

impl Origin {
    /// The part of a checkpoint that has it. That of a whole run has none.
    pub(super) const PART: &str = "origin";

    pub(super) fn new(
        seed: u64,
        rbm: &Rbm,
        data: &dyn Examples,
        base_rates: Option<BaseRates>,
    ) -> Self {
        Self {
            seed: seed ^ past_training(rbm),
            rows: epoch_rows(data),
            weights: None,
            base_rates,
        }
    }

    /// Keeps the standardization of `rbm` too.
    pub(super) fn save(&self, rbm: &Rbm, state: &mut State) {
        state.put("seed", self.seed);
        state.put("rows", self.rows);
        if let Some(rates) = &self.base_rates {
            rates.save(state);
        }
        if let Some(standardization) = rbm.standardization() {
            state.put_tensor("means", standardization.means());
            state.put_tensor("deviations", standardization.deviations());
        }
    }

    /// The saved one, and `rbm` with the saved standardization.
    pub(super) fn restored(mut rbm: Rbm, state: &State) -> Result<(Self, Rbm)> {
        if rbm.standardization().is_some() {
            let saved = |name| state.tensor(name, &rbm.device()).ok_or_else(|| unfit(name));
            let [means, deviations] = ["means", "deviations"].map(saved);
            rbm = rbm.with_standardization(means?, deviations?)?;
        }
        let origin = Self {
            seed: state.get("seed")?,
            rows: state.get::<usize>("rows")?.max(1),
            weights: None,
            base_rates: BaseRates::restored(rbm.visible_layer(), state)?,
        };
        Ok((origin, rbm))
    }
}

/// A digest of the hidden biases, or 0 while they are all alike, as in a new model. With the seed
/// alone, a second run on a model would draw the noise of its first, and learn it.
fn past_training(rbm: &Rbm) -> u64 {
    let biases = values(rbm.hidden_bias().without_autodiff());
    let are_alike = biases.iter().all(|&bias| bias == biases[0]);
    if are_alike && (biases.len() > 1 || biases[0] == 0.0) {
        return 0;
    }
    digest([rbm.plain_tensors().hidden_bias])
}

pub(super) fn digest(tensors: impl IntoIterator<Item = Tensor<2>>) -> u64 {
    let numbers = tensors.into_iter().flat_map(values);
    let bits = numbers.map(|number| u64::from(number.to_bits()));
    bits.fold(Noise::new(0), Noise::child).bits()
}
