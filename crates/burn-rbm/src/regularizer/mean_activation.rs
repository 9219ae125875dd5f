use burn::Tensor;
use burn::config::Config;
use burn::module::Module;

use super::base::checked_strength;
use super::{Context, Reach, Regularizer};
use crate::error::require;

/// Configures [`MeanActivation`].
#[derive(Config, Debug)]
pub struct MeanActivationConfig {
    /// `λ`.
    strength: f64,
    /// `ρ`, the mean probability that a unit should have.
    #[config(default = 0.1)]
    target: f64,
    /// What the gradient goes to. Lee et al. move the hidden bias alone.
    #[config(default = "Reach::Bias")]
    reach: Reach,
}

impl MeanActivationConfig {
    /// The regularizer.
    pub fn init(&self) -> crate::Result<MeanActivation> {
        let Self { target, reach, .. } = *self;
        let valid = target > 0.0 && target < 1.0;
        require(valid, "the sparsity target", "above 0 and below 1", target)?;
        Ok(MeanActivation {
            strength: checked_strength(self.strength)?,
            target,
            reach,
        })
    }
}

/// Pulls each hidden unit's mean probability towards a target (Lee, Ekanadham and Ng 2008).
///
/// `Ω = Σⱼ (ρ − batch mean of Pⱼ)²`.
#[derive(Module, Debug)]
pub struct MeanActivation {
    strength: f64,
    target: f64,
    #[module(skip)]
    reach: Reach,
}

impl Regularizer for MeanActivation {
    fn name(&self) -> &str {
        "mean-activation"
    }

    fn penalty(&self, context: &Context) -> Tensor<1> {
        let misses = context.hidden_probs(self.reach).mean_dim(0) - self.target;
        misses.square().sum() * self.strength
    }
}
