//! The training loop.

mod average;
mod blocks;
mod clock;
mod config;
mod convergence;
mod course;
mod divergence;
mod feed;
mod gaps;
mod hooks;
mod ledger;
mod max_norm;
mod monitor;
mod plan;
mod report;
mod run;
mod schedule;
mod stopping;
#[cfg(test)]
mod tests;
mod trainer;
mod update;
mod variance;

pub(crate) use clock::Clock;
pub use config::{InputMode, TrainerConfig};
pub(crate) use convergence::{Loss, Trial};
pub(crate) use course::{Course, follow};
pub use divergence::OnDivergence;
pub(crate) use divergence::has_diverged;
pub(crate) use feed::Feed;
pub(crate) use hooks::{Hooks, Saver};
pub(crate) use ledger::Identity;
pub(crate) use plan::Plan;
pub use report::{Epoch, Progress, Stop, Trained};
pub use schedule::Schedule;
pub use stopping::EarlyStopping;
pub use trainer::Trainer;
