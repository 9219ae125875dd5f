//! Several processes that train one model.

mod collective;
mod link;
mod share;
#[cfg(test)]
mod tests;
mod threads;

pub use collective::Team;
pub use link::Link;
pub(crate) use share::Share;
