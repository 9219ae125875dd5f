//! Where batches come from.

mod binarized;
mod gaps;
mod labelled;
mod passes;
mod source;

pub use binarized::Binarized;
pub use gaps::WithGaps;
pub(crate) use gaps::{MeanFilled, with_means};
pub(crate) use labelled::Joint;
pub use labelled::Labelled;
pub(crate) use passes::{Span, chunks, recut, sample, sample_rows, spans};
#[cfg(feature = "train")]
pub(crate) use source::require_rows;
pub use source::{Batches, Examples};
pub(crate) use source::{checked, fetch, require_order, tensor, total, values, with_values};
