//! Where batches come from.

mod binarized;
mod labelled;
mod source;

pub use binarized::Binarized;
pub(crate) use labelled::Joint;
pub use labelled::Labelled;
pub use source::Examples;
pub(crate) use source::{checked, chunks, fetch, spans, tensor, total, values, with_values};
