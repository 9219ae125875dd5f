//! burn's `Dataset`, `DataLoader` and `Learner`. It needs the feature `train`.
//!
//! | you have | wrap it in | and give that to |
//! | --- | --- | --- |
//! | a `Dataset` | [`DatasetRows`] | anything that takes [`Examples`](crate::Examples) |
//! | a `DataLoader` | [`LoaderRows`] | the same, or `SupervisedTraining` |
//! | an [`Rbm`](crate::Rbm) | [`Trainee`] | a `Learner` |

mod dataset;
mod loader;
mod metrics;
mod snapshot;
#[cfg(test)]
mod tests;
mod trainee;

pub use dataset::DatasetRows;
pub use loader::LoaderRows;
pub use metrics::{BatchFigures, Figure, FigureMetric};
pub use trainee::Trainee;
