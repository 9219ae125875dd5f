//! Figures that say how well an RBM fits data.

mod evaluation;
mod per_epoch;
mod sparseness;
mod spread;
#[cfg(test)]
mod tests;
mod topography;

pub use evaluation::Evaluation;
pub(crate) use evaluation::evaluate;
pub use per_epoch::Measure;
pub(crate) use sparseness::Filters;
pub use sparseness::hoyer_sparseness;
pub use spread::Spread;
pub(crate) use topography::topography;
pub use topography::{TopographicOrder, Topography};
