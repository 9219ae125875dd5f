//! Families of aligned sequences (Tubiana, Cocco and Monasson 2019).
//!
//! A sequence is a row of letters, each the position of one in its [`Alphabet`]. A family's model is
//! an [`Rbm`](crate::Rbm) with a categorical group for each site.

mod description;
mod identity;

pub use description::{Alphabet, Family};
pub use identity::Relatives;
