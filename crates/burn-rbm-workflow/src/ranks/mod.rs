//! One run on several processes.

#[cfg(feature = "mpi")]
mod link;
mod mpi;
mod sharing;

pub use mpi::Mpi;
pub(crate) use sharing::{Reading, Sharing};
