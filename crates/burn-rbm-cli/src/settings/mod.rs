//! The settings of a run: flags over a config file over a preset.

mod choices;
mod flags;
mod layers;
mod lists;
mod penalty;
mod period;
mod preset;
mod resolved;
mod trainer;
mod units;
mod warm_up;

pub(crate) use choices::Binarize;
pub(crate) use flags::TrainFlags;
pub(crate) use layers::Layers;
pub(crate) use preset::Preset;
pub(crate) use resolved::Settings;
