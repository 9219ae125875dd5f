//! Pictures of a model and of a run.

mod curves;
mod filters;

pub(crate) use curves::curves_svg;
pub(crate) use filters::{DEFAULT_FILTERS, filters_png};
