//! The max-norm constraint (Srivastava et al. 2014).

use crate::error::require;
use crate::primitives::{Portable, Primitives};
use crate::{Rbm, Result};

impl Rbm {
    /// Shrinks each hidden unit's weights to the Euclidean norm `limit`, where they exceed it.
    ///
    /// Call it after each step of a loop of your own. A [`Trainer`](crate::Trainer) has
    /// [`with_max_norm`](crate::TrainerConfig::with_max_norm).
    pub fn with_max_norm(self, limit: f64) -> Result<Self> {
        require_max_norm(limit)?;
        Ok(self.limited(limit as f32))
    }

    pub(crate) fn limited(self, limit: f32) -> Self {
        let mut tensors = self.tensors().map(burn::Tensor::without_autodiff);
        Portable::new(&tensors.weight.device()).limit_norms(&mut tensors.weight, limit);
        self.with_tensors(tensors)
    }
}

pub(crate) fn require_max_norm(limit: f64) -> Result<()> {
    let valid = limit > 0.0 && (limit as f32).is_normal();
    require(valid, "the max-norm", "finite and above 0", limit)
}
