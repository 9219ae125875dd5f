//! The linear probe on a model's features, beside the same on the raw inputs.

mod fitting;
mod outcome;

pub(crate) use fitting::Probing;
pub use outcome::{ProbeComparison, ProbeErrors, ProbeOutcome};
