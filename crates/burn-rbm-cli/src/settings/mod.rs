//! The settings of a run: flags over a config file over a preset.

mod choices;
mod config;
mod derived;
mod file;
mod flags;
mod layer_setting;
mod layers;
mod lists;
mod penalty;
mod period;
mod preset;
mod resolved;
mod rules;
mod source_flags;
mod sources;
mod stack;
mod trainer;
mod tuning;
mod tuning_flags;
mod units;
mod warm_up;
mod widths;

pub(crate) use choices::Binarize;
pub(crate) use config::Config;
pub(crate) use file::read_table;
pub(crate) use flags::TrainFlags;
pub(crate) use layer_setting::LayerSetting;
pub(crate) use layers::Layers;
pub(crate) use lists::columns as column_list;
pub(crate) use preset::Preset;
pub(crate) use resolved::Settings;
pub(crate) use rules::Profile;
pub(crate) use sources::{DEFAULT_HOLDOUT, Sources};
pub(crate) use stack::{Stack, UNUSED_BY_STACKS};
pub(crate) use tuning::{Tuning, TuningLayers};
pub(crate) use tuning_flags::TuningFlags;
