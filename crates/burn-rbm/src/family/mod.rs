//! Families of aligned sequences (Tubiana, Cocco and Monasson 2019).
//!
//! A sequence is a row of letters, each the position of one in its [`Alphabet`]. A family's model is
//! an [`Rbm`](crate::Rbm) with a categorical group for each site.
//!
//! | To | Use |
//! | --- | --- |
//! | weigh sequences by their identity | [`Relatives`] |
//! | find the sites that touch | [`contact_scores`] |
//! | score mutants | [`Landscape::scores`] |
//! | draw at another temperature | [`Thermostat`] |

mod comparison;
mod contacts;
mod description;
mod identity;
mod landscape;
#[cfg(test)]
mod tests;
mod thermostat;

pub use contacts::contact_scores;
pub use description::{Alphabet, Family};
pub use identity::Relatives;
pub use landscape::{Landscape, Mutation};
pub use thermostat::Thermostat;
