//! From settings to a trained model: the data, the first model, the steps, and the report.

mod advice;
mod checkpoints;
mod classes;
mod entry;
mod first_model;
mod first_network;
mod held_out;
mod hidden_trial;
mod journal;
mod network;
mod ratings;
mod rbm;
mod report;
mod run;
mod setup;
mod splits;
mod stack;
mod trials;
mod verdict;

pub use checkpoints::Checkpoints;
pub use classes::ClassErrors;
pub use entry::{Training, finetune, pretrain, train};
pub use held_out::{HeldOutFigures, SplitFigures};
pub use ratings::{RatingsReport, RatingsRun, RatingsTraining, train_ratings};
pub use report::{NetworkReport, RbmReport, Report, RunLength, SquaredErrors, StackReport};
pub use run::{Run, Stage};
