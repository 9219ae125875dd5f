//! The model file, and checkpoints.

mod checkpoint_file;
mod codec;
mod coding;
mod container;
mod layers;
mod metadata;
mod model_file;
mod networks;
mod preprocessing;
mod ratings_file;
mod raw_inputs;
#[cfg(test)]
mod robustness;
#[cfg(test)]
mod tests;

pub use coding::{Choice, Coding};
pub use model_file::{IndexBase, ModelFile, PixelOrder};
pub use preprocessing::Preprocessing;
pub use ratings_file::{RatingNames, RatingsFile};
pub use raw_inputs::InputScaling;
