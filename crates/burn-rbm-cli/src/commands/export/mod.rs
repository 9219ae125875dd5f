//! `rbm export`.

mod command;
mod layers;
mod raw_values;
mod rbm;

pub(super) use command::Export;
pub(super) use rbm::UNIT_PREFIX;

/// A name, a shape, and values in row order.
type Array = (String, Vec<usize>, Vec<f32>);
