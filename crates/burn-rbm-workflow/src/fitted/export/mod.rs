//! A model's parameters for NumPy or PyTorch, with the scaling of its data folded in.

mod archive;
mod array;
mod layers;
mod raw_values;
mod rbm;

pub use archive::Export;
pub use array::Array;
pub(super) use rbm::UNIT_PREFIX;
