//! What a team needs of a network.

use std::io;

/// One process's connection to the others of a [`Team`](super::Team). The crate
/// `burn-rbm-workflow` has one for MPI.
///
/// Every rank makes the same calls in the same order, and each call waits for all of them.
pub trait Link: Send + Sync {
    /// This process's number, from 0.
    fn rank(&self) -> usize;

    /// The number of processes.
    fn ranks(&self) -> usize;

    /// The bytes of every rank, end to end in their order. `lengths` has one for each.
    fn gather(&self, own: &[u8], lengths: &[usize]) -> io::Result<Vec<u8>>;

    /// Replaces each value by its sum over the ranks, which all must get to the bit.
    fn sum(&self, values: &mut [f32]) -> io::Result<()>;
}
