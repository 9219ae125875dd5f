//! A model of whichever kind, and what it makes of a data set.

mod any;
mod outputs;
mod predictions;

pub(crate) use any::Body;
pub use any::Model;
pub use outputs::Output;
