//! The training loop.

mod config;
mod feed;
mod max_norm;
mod monitor;
mod report;
mod run;
mod schedule;
mod stopping;
#[cfg(test)]
mod tests;
mod trainer;
mod update;
mod variance;

pub use config::{Inputs, TrainerConfig};
pub use report::{Epoch, Progress, Stop, Trained};
pub use schedule::Schedule;
pub use stopping::EarlyStopping;
pub use trainer::Trainer;
