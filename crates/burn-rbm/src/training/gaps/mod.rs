//! Training on rows with gaps, by stochastic expectation-maximization.
//!
//! The gradient of the likelihood of what is known is that of whole rows, averaged over the gaps'
//! posterior. So each batch gets a draw from it. A row's chain goes on from its last draw: chains
//! that always start at the means teach the model to stay there.

mod filler;
mod recall;

pub(super) use filler::GapFiller;
