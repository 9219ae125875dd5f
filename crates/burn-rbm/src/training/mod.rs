//! The training loop.

mod average;
mod config;
mod course;
mod feed;
mod gaps;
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
pub(crate) use course::{Callback, Clock, Course, Plan, follow, has_diverged};
pub(crate) use feed::Feed;
pub use report::{Epoch, Progress, Stop, Trained};
pub use schedule::Schedule;
pub use stopping::EarlyStopping;
pub use trainer::Trainer;
