//! Feed-forward networks that start from a stack, and their fine-tuning.

mod activation;
mod autoencoder;
mod classifier;
mod dense;
mod encoder;
mod holdout;
mod loss;
mod net;
mod rate;
mod refit;
mod run;
#[cfg(test)]
mod tests;
mod trial;
mod tuner;

pub use activation::Activation;
pub use autoencoder::Autoencoder;
pub use classifier::DeepClassifier;
pub(crate) use dense::Dense;
pub use encoder::Encoder;
pub(crate) use net::{Net, Network};
pub use tuner::{FineTuner, FineTunerConfig};
