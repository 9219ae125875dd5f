//! Batches, and the data sets that they come from.

mod bits;
mod gaps;
mod labelled;
mod partial;
mod passes;
mod source;
mod step;

pub use bits::Bits;
pub(crate) use gaps::MeanFilled;
pub use gaps::WithGaps;
pub use labelled::Labelled;
pub(crate) use labelled::{Joint, OneHot};
pub(crate) use partial::{PartialRow, PartialRows};
pub(crate) use passes::{Span, chunks, recut, sample, sample_rows, spans};
#[cfg(feature = "train")]
pub(crate) use source::require_rows;
pub use source::{Batches, Examples};
pub(crate) use source::{fetch, require_order};
pub use step::Batch;
pub(crate) use step::{Labels, Rows};
