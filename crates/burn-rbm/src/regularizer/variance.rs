use burn::Tensor;
use burn::config::Config;
use burn::module::Module;

use super::base::checked_strength;
use super::{Context, Reach, Regularizer};

/// Configures [`Variance`].
#[derive(Config, Debug)]
pub struct VarianceConfig {
    /// `λ`.
    strength: f64,
}

impl VarianceConfig {
    /// The regularizer.
    pub fn init(&self) -> crate::Result<Variance> {
        Ok(Variance {
            strength: checked_strength(self.strength)?,
        })
    }
}

/// Rewards the variance of each hidden unit given a row (Tomczak 2015, equation 19).
///
/// `Ω = −(1/2N) Σₙⱼ Pₙⱼ(1 − Pₙⱼ)`. As in the paper, the hidden bias is not penalized.
#[derive(Module, Debug)]
pub struct Variance {
    strength: f64,
}

impl Regularizer for Variance {
    fn name(&self) -> &str {
        "variance"
    }

    fn penalty(&self, context: &Context) -> Tensor<1> {
        let probs = context.hidden_probs(Reach::Weights);
        let [rows, _] = probs.dims();
        (probs.clone().square() - probs).sum() * (self.strength / (2 * rows) as f64)
    }
}
