//! Runs `rbm` as a user would, for the end-to-end tests in `tests/`.

#![allow(clippy::unwrap_used, reason = "a panic here is a failed test")]

mod made_up;
mod manual;
mod outcome;
mod sandbox;

pub use made_up::{Draws, table};
pub use manual::{Block, Page, in_repository, pages};
pub use outcome::Outcome;
pub use sandbox::Sandbox;
