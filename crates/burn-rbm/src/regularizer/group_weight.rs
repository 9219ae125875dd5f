use burn::Tensor;
use burn::config::Config;
use burn::module::Module;

use super::base::checked_strength;
use super::grouped::mixed_norm;
use super::{Context, Regularizer};
use crate::Groups;

/// Configures [`GroupWeight`].
#[derive(Config, Debug)]
pub struct GroupWeightConfig {
    /// `λ`.
    strength: f64,
    /// The groups `G`.
    groups: Groups,
}

impl GroupWeightConfig {
    /// The regularizer.
    pub fn init(&self) -> crate::Result<GroupWeight> {
        Ok(GroupWeight {
            strength: checked_strength(self.strength)?,
            groups: self.groups.clone(),
        })
    }
}

/// Weight decay by groups, which can switch a whole group off (Chen et al. 2015).
///
/// `Ω = Σₖ √(Σ_{j∈Gₖ} ‖W·ⱼ‖² + ε)`, with `ε = 10⁻⁸`. Its pull does not fade with the weights, so
/// it wipes out small initial ones: give it a [`WarmUp`](super::WarmUp).
#[derive(Module, Debug)]
pub struct GroupWeight {
    strength: f64,
    #[module(skip)]
    groups: Groups,
}

impl Regularizer for GroupWeight {
    fn name(&self) -> &str {
        "group-weight"
    }

    fn penalty(&self, context: &Context) -> Tensor<1> {
        let weight = context.weight();
        mixed_norm(&self.groups, (weight.clone() * weight).sum_dim(0)) * self.strength
    }

    fn check(&self, [_, hidden]: [usize; 2]) -> crate::Result<()> {
        self.groups.check(hidden)
    }
}
