//! Contrastive divergence: the likelihood's gradient, with the regularizers' added.

mod centering;
mod classic;
mod estimator;
mod gaussian;
mod gradient;
mod masks;
mod memory;
mod pooling;
#[cfg(feature = "train")]
mod resumption;
mod sampler;
mod scale;
mod settings;
mod step;
#[cfg(test)]
mod tests;

use centering::Offsets;
pub use classic::{ClassicPass, ClassicRbm};
use estimator::ChainSum;
pub(crate) use estimator::{Direction, Estimator, Supervision};
pub use gaussian::{GaussianStep, VarianceMode};
pub(crate) use gradient::{Gradients, densified};
pub(crate) use masks::Masker;
pub(crate) use memory::Memory;
pub(crate) use sampler::Chains;
pub use sampler::Sampler;
pub(crate) use settings::with_estimator_settings;
pub use step::{ContrastiveDivergence, ContrastiveDivergenceConfig};
