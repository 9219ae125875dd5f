//! Fine-tuning a network by backpropagation.

mod holdout;
mod loss;
mod rate;
mod regression;
mod run;
#[cfg(test)]
mod tests;
mod trial;
mod tuner;

pub use tuner::{ClassWeight, FineTuner, FineTunerConfig};
