//! A machine whose last visible units are a class (Larochelle and Bengio 2008).

mod group;
mod head;
mod objective;

pub(crate) use group::LabelGroup;
pub(crate) use head::Head;
pub use objective::Objective;
