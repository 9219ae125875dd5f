//! Contrastive divergence: the likelihood's gradient, with the regularizers' added.

mod estimator;
mod sampler;
mod step;
#[cfg(test)]
mod tests;

pub(crate) use estimator::{Estimator, into_params};
pub use sampler::Sampler;
pub use step::{ContrastiveDivergence, ContrastiveDivergenceConfig};
