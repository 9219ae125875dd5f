//! Figures that say how well a model fits data.

mod evaluation;
mod gain;
mod per_epoch;
mod reconstruction;
mod sparseness;
mod spread;
#[cfg(test)]
mod tests;
mod topography;

pub use evaluation::Evaluation;
pub use per_epoch::Measure;
pub(crate) use reconstruction::{cross_entropy, squared_error};
pub use sparseness::hoyer_sparseness;
pub use spread::Spread;
pub use topography::{TopographicOrder, Topography};
