//! Figures that say how well an RBM fits data.

mod confusion;
mod evaluation;
mod fidelity;
mod per_epoch;
mod sparseness;
mod spread;
#[cfg(test)]
mod tests;
mod topography;

pub use confusion::{ClassFigures, Confusion};
pub use evaluation::Evaluation;
pub(crate) use evaluation::evaluate;
pub use fidelity::{Agreement, Fidelity};
pub use per_epoch::Measure;
pub(crate) use sparseness::Filters;
pub use sparseness::hoyer_sparseness;
pub use spread::Spread;
pub(crate) use topography::topography;
pub use topography::{TopographicOrder, Topography};
