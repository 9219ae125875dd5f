//! Figures that say how well a model fits data.

mod evaluation;
mod per_epoch;
mod reconstruction;

pub use evaluation::Evaluation;
pub use per_epoch::Measure;
pub(crate) use reconstruction::{cross_entropy, squared_error};
