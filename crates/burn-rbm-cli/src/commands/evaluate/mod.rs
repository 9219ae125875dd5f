//! `rbm evaluate`.

mod binarization;
mod command;
mod deep;
mod likelihood;
mod report;

pub(crate) use command::Evaluate;
