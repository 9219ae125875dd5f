use burn::Tensor;
use burn::config::Config;
use burn::module::Module;

use super::base::checked_strength;
use super::{Context, Regularizer};

/// Configures [`WeightDecay`].
#[derive(Config, Debug)]
pub struct WeightDecayConfig {
    /// `λ`.
    strength: f64,
}

impl WeightDecayConfig {
    /// The regularizer.
    pub fn init(&self) -> crate::Result<WeightDecay> {
        Ok(WeightDecay {
            strength: checked_strength(self.strength)?,
        })
    }
}

/// Pulls the weights, and not the biases, towards zero (Tomczak 2015, equation 8).
///
/// `Ω = ½‖W‖²`.
#[derive(Module, Debug)]
pub struct WeightDecay {
    strength: f64,
}

impl Regularizer for WeightDecay {
    fn name(&self) -> &str {
        "weight-decay"
    }

    fn penalty(&self, context: &Context) -> Tensor<1> {
        context.weight().square().sum() * (self.strength / 2.0)
    }

    fn as_weight_decay(&self) -> Option<f64> {
        Some(self.strength)
    }
}
