//! Penalties that are added to the negative log-likelihood.
//!
//! A regularizer states its penalty and nothing more: autodiff supplies the gradient.
//!
//! ```
//! use burn_rbm::burn::{self, Tensor, module::Module};
//! use burn_rbm::regularizer::{Context, Reach, Regularizer};
//! use burn_rbm::{Backend, RbmConfig, TrainerConfig};
//!
//! /// Prefers few active units.
//! #[derive(Module, Debug)]
//! struct Quiet {
//!     strength: f64,
//! }
//!
//! impl Regularizer for Quiet {
//!     fn name(&self) -> &str {
//!         "quiet"
//!     }
//!
//!     fn penalty(&self, context: &Context) -> Tensor<1> {
//!         context.hidden_probs(Reach::WeightsAndBias).mean() * self.strength
//!     }
//! }
//!
//! let device = Backend::default().device()?;
//! let data = Tensor::<2>::from_floats([[1., 1., 0., 0.], [0., 0., 1., 1.]], &device);
//! let trainer = TrainerConfig::new().with_epochs(50).init()?;
//! let trainer = trainer.with_regularizer(Quiet { strength: 10.0 });
//! let trained = trainer.fit(RbmConfig::new(4, 3).init(&device)?, &data)?;
//! assert!(trained.model().evaluate(&data)?.mean_activation < 0.1);
//! # Ok::<(), burn_rbm::Error>(())
//! ```

mod backward;
mod base;
mod context;
mod entropy;
mod every;
mod group_sparsity;
mod group_weight;
mod grouped;
mod l1b;
mod lasso;
mod leaves;
mod mean_activation;
mod orthonormal;
mod reconstruction;
mod sparsity;
#[cfg(test)]
mod tests;
mod topographic;
mod variance;
mod warm_up;
mod weight_decay;

pub use crate::state::State;
pub(crate) use backward::{check_all, penalty_values};
pub use base::Regularizer;
pub use context::{Context, Reach};
pub use entropy::{Entropy, EntropyConfig};
pub use every::Every;
pub use group_sparsity::{GroupSparsity, GroupSparsityConfig};
pub use group_weight::{GroupWeight, GroupWeightConfig};
pub use l1b::{L1b, L1bConfig};
pub use lasso::{Lasso, LassoConfig};
pub(crate) use leaves::PenaltyGradients;
pub use mean_activation::{MeanActivation, MeanActivationConfig};
pub use orthonormal::{Orthonormal, OrthonormalConfig};
pub use reconstruction::{Reconstruction, ReconstructionConfig};
pub use sparsity::{Sparsity, SparsityConfig};
pub use topographic::{Topographic, TopographicConfig};
pub use variance::{Variance, VarianceConfig};
pub use warm_up::WarmUp;
pub use weight_decay::{WeightDecay, WeightDecayConfig};
