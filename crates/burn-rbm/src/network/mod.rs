//! Feed-forward networks that start from a stack.

mod activation;
mod autoencoder;
mod classifier;
mod convolution;
mod dense;
mod encoder;
mod handover;
mod net;
mod refit;
mod regressor;

pub use activation::Activation;
pub use autoencoder::Autoencoder;
pub use classifier::DeepClassifier;
pub(crate) use dense::Dense;
pub use encoder::Encoder;
pub(crate) use net::{Net, Network};
pub use regressor::DeepRegressor;
