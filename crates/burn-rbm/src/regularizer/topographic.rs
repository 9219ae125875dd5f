use burn::Tensor;
use burn::config::Config;
use burn::module::Module;

use super::base::checked_strength;
use super::grouped::sums;
use super::{Context, Reach, Regularizer};
use crate::Groups;

/// Configures [`Topographic`].
#[derive(Config, Debug)]
pub struct TopographicConfig {
    /// `λ`.
    strength: f64,
    /// The groups `G`.
    groups: Groups,
}

impl TopographicConfig {
    /// The regularizer.
    pub fn init(&self) -> crate::Result<Topographic> {
        Ok(Topographic {
            strength: checked_strength(self.strength)?,
            groups: self.groups.clone(),
        })
    }
}

/// The topologically ordered factor, TOF: neighbouring groups should be alike in their entropy
/// (Chen et al. 2015, reconstructed from its prose).
///
/// `Ω = (1/N) Σₙ Σ_{k,l} (Hₙₖ/|Gₖ| − Hₙₗ/|Gₗ|)²`, over each pair of neighbours once, where
/// `Hₙₖ = −Σ_{j∈Gₖ} Pₙⱼ·ln Pₙⱼ`.
#[derive(Module, Debug)]
pub struct Topographic {
    strength: f64,
    #[module(skip)]
    groups: Groups,
}

impl Regularizer for Topographic {
    fn name(&self) -> &str {
        "topographic"
    }

    fn penalty(&self, context: &Context) -> Tensor<1> {
        let probs = context.hidden_probs(Reach::WeightsAndBias);
        let (rows, size) = (probs.dims()[0] as f64, self.groups.size() as f64);
        let negentropies = sums(
            &self.groups,
            probs * context.log_probs(Reach::WeightsAndBias),
        );
        self.groups.roughness(negentropies) * (self.strength / (rows * size * size))
    }

    fn check(&self, [_, hidden]: [usize; 2]) -> crate::Result<()> {
        self.groups.check(hidden)
    }
}
