use burn::Tensor;
use burn::config::Config;
use burn::module::Module;

use super::base::checked_strength;
use super::{Context, Regularizer};

/// Configures [`Reconstruction`].
#[derive(Config, Debug)]
pub struct ReconstructionConfig {
    /// `λ`.
    strength: f64,
}

impl ReconstructionConfig {
    /// The regularizer.
    pub fn init(&self) -> crate::Result<Reconstruction> {
        Ok(Reconstruction {
            strength: checked_strength(self.strength)?,
        })
    }
}

/// Asks the filters to be orthonormal along the directions that the data takes (Tomczak 2015,
/// equation 17).
///
/// `Ω = (1/2N) ‖XWWᵀ − X‖²`.
#[derive(Module, Debug)]
pub struct Reconstruction {
    strength: f64,
}

impl Regularizer for Reconstruction {
    fn name(&self) -> &str {
        "reconstruction"
    }

    fn penalty(&self, context: &Context) -> Tensor<1> {
        context.reconstruction_error() * (self.strength / (2 * context.rows()) as f64)
    }
}
