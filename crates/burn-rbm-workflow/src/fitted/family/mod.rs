//! What a model of aligned sequences gives.

mod contacts;
mod model;
mod motifs;
mod mutations;
mod reference;
mod sequences;

pub use contacts::{Contact, Contacts, MIN_SEPARATION};
pub use motifs::Motifs;
pub use mutations::{MutationMap, MutationRow, VariantScores};
pub use reference::Reference;
