//! The model file.

mod container;
mod metadata;
mod model_file;
mod preprocessing;
#[cfg(test)]
mod tests;

pub use model_file::ModelFile;
pub use preprocessing::Preprocessing;
