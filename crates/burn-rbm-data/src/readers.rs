//! Processes that read one large file together.

use std::fmt::Debug;
use std::ops::Range;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Processes that each read a share of an array, and tell each other what they have found.
/// [`ReadOptions::with_readers`](crate::ReadOptions::with_readers) takes them.
pub trait Readers: Debug + Send + Sync {
    /// This process's part of so many rows. The parts follow one another in the processes' order.
    fn share(&self, rows: usize) -> Range<usize>;

    /// The bytes of each process, or `None` if one of them has failed.
    fn gather(&self, own: Vec<u8>) -> Option<Vec<Vec<u8>>>;
}

/// What each of the `readers` has found in its share, joined in their order.
pub(crate) fn joined<T: Serialize + DeserializeOwned>(
    readers: &dyn Readers,
    own: T,
    join: impl Fn(T, T) -> T,
) -> Option<T> {
    let mut bytes = Vec::new();
    ciborium::into_writer(&own, &mut bytes).ok()?;
    let read = |bytes: Vec<u8>| ciborium::from_reader(&bytes[..]).ok();
    let all: Option<Vec<T>> = readers.gather(bytes)?.into_iter().map(read).collect();
    all?.into_iter().reduce(join)
}
