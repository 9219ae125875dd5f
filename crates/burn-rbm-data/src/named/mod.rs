//! Data sets that are known by name and downloaded on demand.

mod caltech;
mod download;
mod mnist;
mod newsgroups;
mod original;
mod proxy;
mod set;
mod store;

pub(crate) use set::NamedSet;
pub use set::Split;
pub use store::Store;

static SETS: &[&NamedSet] = &[&mnist::SET, &caltech::SET, &newsgroups::SET];
