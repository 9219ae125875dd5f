use burn::Tensor;
use burn::config::Config;
use burn::module::Module;
use burn::tensor::Device;

use super::base::checked_strength;
use super::{Context, Reach, Regularizer};
use crate::error::require;
use crate::state::State;

/// Rates are clamped this far inside `(0, 1)`, where their logarithms are finite.
const MARGIN: f64 = 1e-6;

/// Configures [`Sparsity`].
#[derive(Config, Debug)]
pub struct SparsityConfig {
    /// `λ`.
    strength: f64,
    /// `ρ`, the share of the rows for which a unit should be on.
    #[config(default = 0.1)]
    target: f64,
    /// `γ`, the share of the running rate that a step keeps.
    #[config(default = 0.9)]
    memory: f64,
}

impl SparsityConfig {
    /// The regularizer.
    pub fn init(&self) -> crate::Result<Sparsity> {
        let Self { target, memory, .. } = *self;
        let valid = target > 0.0 && target < 1.0;
        require(valid, "the sparsity target", "above 0 and below 1", target)?;
        let valid = (0.0..1.0).contains(&memory);
        require(
            valid,
            "the running rate's memory",
            "from 0 to below 1",
            memory,
        )?;
        Ok(Sparsity {
            strength: checked_strength(self.strength)?,
            target,
            memory,
            rates: None,
        })
    }
}

/// Pulls each hidden unit's running rate of activity towards a target (Nair and Hinton 2009).
///
/// `Ω = −Σⱼ ρ·ln qⱼ + (1 − ρ)·ln(1 − qⱼ)`, where `q = γ·q′ + (1 − γ)·(batch mean of P)`. The rate
/// `q′` of the step before is a constant; at the first step it is the batch mean too.
#[derive(Module, Debug)]
pub struct Sparsity {
    strength: f64,
    target: f64,
    memory: f64,
    rates: Option<Tensor<2>>,
}

impl Sparsity {
    fn running_rates(&self, context: &Context) -> Tensor<2> {
        let means = context.hidden_probs(Reach::WeightsAndBias).mean_dim(0);
        let constant = means.clone().without_autodiff();
        let before = match &self.rates {
            // A layer of another size is another layer, with no past.
            Some(rates) if rates.dims() == means.dims() => {
                let rates = rates.clone().without_autodiff();
                rates.to_device(&constant.device()).cast(means.dtype())
            }
            _ => constant,
        };
        means * (1.0 - self.memory) + before * self.memory
    }
}

impl Regularizer for Sparsity {
    fn name(&self) -> &str {
        "sparsity"
    }

    fn penalty(&self, context: &Context) -> Tensor<1> {
        let rates = self.running_rates(context).clamp(MARGIN, 1.0 - MARGIN);
        let log_likelihoods =
            rates.clone().log() * self.target + (-rates).log1p() * (1.0 - self.target);
        log_likelihoods.sum() * -self.strength
    }

    fn advance(&mut self, context: &Context) {
        self.rates = Some(self.running_rates(context).without_autodiff());
    }

    fn save_state(&self, state: &mut State) {
        (self.rates.iter()).for_each(|rates| state.put_tensor("rates", rates.clone()));
    }

    fn restore_state(&mut self, state: &State, device: &Device) -> crate::Result<()> {
        self.rates = state.tensor("rates", device);
        Ok(())
    }
}
