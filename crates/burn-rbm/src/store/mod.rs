//! The model file, and checkpoints.

mod checkpoint;
mod codec;
mod container;
mod layers;
mod metadata;
mod model_file;
mod preprocessing;
#[cfg(test)]
mod robustness;
mod state;
#[cfg(test)]
mod tests;

pub use checkpoint::Checkpoint;
pub use model_file::{IndexBase, ModelFile, PixelOrder};
pub use preprocessing::Preprocessing;
pub use state::State;
pub(crate) use state::{Exact, unfit};
