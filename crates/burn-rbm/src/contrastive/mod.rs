//! Contrastive divergence: the likelihood's gradient, with the regularizers' added.

mod centering;
mod estimator;
mod gaussian;
mod masks;
mod sampler;
mod step;
#[cfg(test)]
mod tests;

pub(crate) use centering::Offsets;
pub(crate) use estimator::{Direction, Estimator, Task, into_params};
pub(crate) use gaussian::GaussianRule;
pub use gaussian::{GaussianStep, VarianceMode};
pub(crate) use masks::Masker;
pub(crate) use sampler::Chains;
pub use sampler::Sampler;
pub use step::{ContrastiveDivergence, ContrastiveDivergenceConfig};
