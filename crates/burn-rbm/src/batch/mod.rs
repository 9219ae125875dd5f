//! Batches, and the data sets that they come from.

mod bits;
mod distributed;
mod gaps;
mod labelled;
mod partial;
mod passes;
mod quantities;
mod samples;
mod source;
mod step;
mod strata;
mod weighted;
mod weights;

pub use bits::Bits;
pub use distributed::Distributed;
pub(crate) use gaps::MeanFilled;
pub use gaps::WithGaps;
pub use labelled::Labelled;
pub(crate) use labelled::{Joint, OneHot};
pub(crate) use partial::{PartialRow, PartialRows};
pub(crate) use passes::{Chunk, Span, chunks, recut, spans, spans_within};
pub use quantities::{Quantities, RegressionError};
pub(crate) use samples::{Sample, choose_rows, representatives, sample};
pub use source::{Batches, Examples};
pub(crate) use source::{fetch, fetch_rows, require_order, require_rows};
pub use step::Batch;
pub(crate) use step::{Labels, Rows};
pub use weighted::Weighted;
pub(crate) use weighted::{Weighing, epoch_rows, weights_of};
pub use weights::RowWeights;
