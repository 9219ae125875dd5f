//! Groups of hidden units, which penalties, measures and pictures share.

mod arrangement;
mod layout;
#[cfg(test)]
mod tests;

pub use arrangement::Groups;
pub use layout::GroupLayout;
