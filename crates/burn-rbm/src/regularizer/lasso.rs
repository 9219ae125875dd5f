use burn::Tensor;
use burn::config::Config;
use burn::module::Module;

use super::base::checked_strength;
use super::{Context, Regularizer};

/// Configures [`Lasso`].
#[derive(Config, Debug)]
pub struct LassoConfig {
    /// `λ`.
    strength: f64,
}

impl LassoConfig {
    /// The regularizer.
    pub fn init(&self) -> crate::Result<Lasso> {
        Ok(Lasso {
            strength: checked_strength(self.strength)?,
        })
    }
}

/// Leaves each unit a few weights, and the rest near zero.
///
/// `Ω = Σ |W|`.
#[derive(Module, Debug)]
pub struct Lasso {
    strength: f64,
}

impl Regularizer for Lasso {
    fn name(&self) -> &str {
        "lasso"
    }

    fn penalty(&self, context: &Context) -> Tensor<1> {
        context.weight_lengths().sum() * self.strength
    }
}
