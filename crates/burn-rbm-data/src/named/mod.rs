//! Data sets that are known by name and downloaded on demand.

mod caltech;
mod mnist;
mod newsgroups;
mod original;
mod set;

pub(crate) use set::NamedSet;
pub use set::Split;

pub(crate) static SETS: &[&NamedSet] = &[&mnist::SET, &caltech::SET, &newsgroups::SET];
