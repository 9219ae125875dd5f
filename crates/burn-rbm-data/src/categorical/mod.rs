//! Columns whose cells are levels, which the matrix holds as indices from 0.

mod choice;
mod coder;
mod levels;
mod unseen;

pub use choice::{Categorical, KnownColumn, UnseenLevels};
pub(crate) use coder::{Code, Coder};
pub(crate) use levels::Levels;
pub(crate) use unseen::{Unseen, UnseenList};
