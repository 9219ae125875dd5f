//! From settings to a trained model: the data, the first model, the steps, and the report.

mod advice;
mod checkpoints;
mod classes;
mod cluster_start;
mod entry;
mod first_model;
mod first_network;
mod first_stack;
mod held_out;
mod hidden_trial;
mod journal;
mod network;
mod network_report;
mod ratings;
mod rbm;
mod report;
mod run;
mod setup;
mod splits;
mod stack;
mod targets;
mod trials;
mod verdict;

pub use checkpoints::Checkpoints;
pub use classes::ClassErrors;
pub use entry::{Training, finetune, pretrain, train};
pub use held_out::{HeldOutFigures, SplitFigures};
pub use network_report::{LinearFigures, NetworkReport};
pub use ratings::{RatingsReport, RatingsRun, RatingsTraining, train_ratings};
pub use report::{RankFigures, RbmReport, Report, RunLength, SquaredErrors, StackReport};
pub use run::{Run, Stage};
pub use targets::TargetErrors;
