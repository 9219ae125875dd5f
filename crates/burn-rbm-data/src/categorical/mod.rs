//! Columns whose cells are levels, which the matrix holds as indices from 0.

mod choice;
mod coder;
mod levels;

pub use choice::{Categorical, KnownColumn};
pub(crate) use coder::Coder;
pub(crate) use levels::Levels;
