use burn::Tensor;
use burn::config::Config;
use burn::module::Module;

use super::base::checked_strength;
use super::{Context, Regularizer};

/// Configures [`L1b`].
#[derive(Config, Debug)]
pub struct L1bConfig {
    /// `λ`.
    strength: f64,
}

impl L1bConfig {
    /// The regularizer.
    pub fn init(&self) -> crate::Result<L1b> {
        Ok(L1b {
            strength: checked_strength(self.strength)?,
        })
    }
}

/// Makes each hidden unit a short motif (Tubiana, Cocco and Monasson 2019). It is a lasso that is the
/// stronger for a unit the more weight that unit has, so it shares the work out and leaves no unit idle.
///
/// `Ω = (1/2D) Σⱼ (Σᵢ |Wᵢⱼ|)²`, for `D` visible units.
#[derive(Module, Debug)]
pub struct L1b {
    strength: f64,
}

impl Regularizer for L1b {
    fn name(&self) -> &str {
        "l1b"
    }

    fn penalty(&self, context: &Context) -> Tensor<1> {
        let [visible, _] = context.dims();
        context.weight_lengths().square().sum() * (self.strength / (2 * visible) as f64)
    }
}
