use burn::Tensor;
use burn::config::Config;
use burn::module::Module;

use super::base::checked_strength;
use super::{Context, Regularizer};

/// Configures [`Orthonormal`].
#[derive(Config, Debug)]
pub struct OrthonormalConfig {
    /// `λ`.
    strength: f64,
}

impl OrthonormalConfig {
    /// The regularizer.
    pub fn init(&self) -> crate::Result<Orthonormal> {
        Ok(Orthonormal {
            strength: checked_strength(self.strength)?,
        })
    }
}

/// Asks the filters to be orthogonal and of unit length (Tomczak 2015, equation 15).
///
/// `Ω = ½‖WᵀW − I‖²`. With more hidden units than visible ones it cannot reach zero.
#[derive(Module, Debug)]
pub struct Orthonormal {
    strength: f64,
}

impl Regularizer for Orthonormal {
    fn name(&self) -> &str {
        "orthonormal"
    }

    fn penalty(&self, context: &Context) -> Tensor<1> {
        // WᵀW and WWᵀ have the same eigenvalues but for zeros, so the smaller of the two serves.
        let [visible, hidden] = context.dims();
        (context.gram_error() + hidden.saturating_sub(visible) as f64) * (self.strength / 2.0)
    }
}
