//! `rbm evaluate`.

mod binarization;
mod command;
mod likelihood;
mod report;

pub(crate) use command::Evaluate;
