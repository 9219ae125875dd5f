use burn::Tensor;
use burn::config::Config;
use burn::module::Module;

use super::base::checked_strength;
use super::grouped::mixed_norm;
use super::{Context, Reach, Regularizer};
use crate::Groups;

/// Configures [`GroupSparsity`].
#[derive(Config, Debug)]
pub struct GroupSparsityConfig {
    /// `λ`.
    strength: f64,
    /// The groups `G`.
    groups: Groups,
}

impl GroupSparsityConfig {
    /// The regularizer.
    pub fn init(&self) -> crate::Result<GroupSparsity> {
        Ok(GroupSparsity {
            strength: checked_strength(self.strength)?,
            groups: self.groups.clone(),
        })
    }
}

/// Prefers few active groups, and few active units in each (Luo et al. 2011).
///
/// `Ω = (1/N) Σₙ Σₖ √(Σ_{j∈Gₖ} Pₙⱼ² + ε)`, with `ε = 10⁻⁸`.
///
/// ```
/// use burn_rbm::regularizer::{GroupSparsityConfig, TopographicConfig};
/// use burn_rbm::{GroupLayout, Groups, TrainerConfig};
///
/// let ring = Groups::new(GroupLayout::Ring { size: 8, stride: 4 }, 256)?;
/// let trainer = TrainerConfig::new()
///     .init()?
///     .with_regularizer(GroupSparsityConfig::new(0.7, ring.clone()).init()?)
///     .with_regularizer(TopographicConfig::new(5.0, ring).init()?);
/// # Ok::<(), burn_rbm::Error>(())
/// ```
#[derive(Module, Debug)]
pub struct GroupSparsity {
    strength: f64,
    #[module(skip)]
    groups: Groups,
}

impl Regularizer for GroupSparsity {
    fn name(&self) -> &str {
        "group-sparsity"
    }

    fn penalty(&self, context: &Context) -> Tensor<1> {
        let probs = context.hidden_probs(Reach::WeightsAndBias);
        let [rows, _] = probs.dims();
        mixed_norm(&self.groups, probs.clone() * probs) * (self.strength / rows as f64)
    }

    fn check(&self, [_, hidden]: [usize; 2]) -> crate::Result<()> {
        self.groups.check(hidden)
    }
}
