//! What a sweep has found, as files and as its result.

mod csv;
mod markdown;
mod plots;
mod statistics;
mod summary;
mod winner;

pub(super) use summary::FILES;
pub(crate) use summary::Report;
