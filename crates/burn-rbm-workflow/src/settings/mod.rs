//! The settings of a run: what a user gives, over a preset, with the rest from the data.

mod choices;
mod file;
mod layers;
mod network;
mod penalty;
mod period;
mod preset;
mod ratings;
mod rbm;
mod resolved;
mod rules;
mod sources;
mod stack;
mod trainer;
mod tuning;
mod units;
mod warm_up;
mod widths;

pub use choices::{Binarize, Classifier, HiddenUnits, StopOn, Visible};
pub use file::read_toml;
pub use network::TuningSettings;
pub use penalty::Penalty;
pub use period::Period;
pub use preset::Preset;
pub(crate) use preset::Role;
pub(crate) use ratings::refuse_for_ratings;
pub use rbm::Settings;
pub(crate) use resolved::Resolved;
pub(crate) use rules::Profile;
pub use sources::{DEFAULT_HOLDOUT, Sources};
pub(crate) use stack::Layers;
pub use stack::StackSettings;
pub(crate) use trainer::probe_config;
pub(crate) use tuning::Tuning;
pub use warm_up::Ramp;
pub use widths::Widths;
