//! Contrastive divergence: the likelihood's gradient, with the regularizers' added.

mod centering;
mod estimator;
mod masks;
mod sampler;
mod step;
#[cfg(test)]
mod tests;

pub(crate) use centering::Offsets;
pub(crate) use estimator::{Estimator, Task, into_params};
pub(crate) use masks::Masker;
pub use sampler::Sampler;
pub use step::{ContrastiveDivergence, ContrastiveDivergenceConfig};
