//! `rbm export`.

mod command;
mod layers;
mod rbm;

pub(super) use command::Export;

/// A name, a shape, and values in row order.
type Array = (String, Vec<usize>, Vec<f32>);
