//! `rbm evaluate`.

mod command;
mod report;

pub(crate) use command::Evaluate;
