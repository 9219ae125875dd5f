use burn::Tensor;
use burn::config::Config;
use burn::module::Module;

use super::base::checked_strength;
use super::{Context, Reach, Regularizer};

/// Configures [`Entropy`].
#[derive(Config, Debug)]
pub struct EntropyConfig {
    /// `λ`.
    strength: f64,
}

impl EntropyConfig {
    /// The regularizer.
    pub fn init(&self) -> crate::Result<Entropy> {
        Ok(Entropy {
            strength: checked_strength(self.strength)?,
        })
    }
}

/// Rewards hidden units for being uncertain (Tomczak 2015, equation 9).
///
/// `Ω = −(1/N) Σₙⱼ H(Pₙⱼ)`, where `H` is the entropy of a binary unit. As in the paper, the hidden
/// bias is not penalized.
#[derive(Module, Debug)]
pub struct Entropy {
    strength: f64,
}

impl Regularizer for Entropy {
    fn name(&self) -> &str {
        "entropy"
    }

    fn penalty(&self, context: &Context) -> Tensor<1> {
        context.entropy(Reach::Weights) * (-self.strength / context.rows() as f64)
    }
}
