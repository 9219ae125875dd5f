//! The model file.

mod codec;
mod container;
mod layers;
mod metadata;
mod model_file;
mod preprocessing;
#[cfg(test)]
mod tests;

pub use model_file::{ModelFile, PixelOrder};
pub use preprocessing::Preprocessing;
