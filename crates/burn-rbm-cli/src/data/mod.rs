//! From DATA arguments to rows that a model takes.

mod census;
mod classes;
mod columns;
mod fingerprint;
mod gaps;
mod index_base;
mod inference;
mod input;
mod inverse;
mod origin;
mod preparation;
mod ratings;
mod reader;
mod row_range;
mod sample;
mod scaling;
mod shift;
mod strays;
mod task;
mod typing;

pub(crate) use columns::{class_names, column_names, levels, unit_names};
pub(crate) use fingerprint::file_digest;
pub(crate) use gaps::models_inputs;
pub(crate) use index_base::with_index_base;
pub(crate) use inference::Meaning;
pub(crate) use input::Input;
pub(crate) use inverse::Inverse;
pub(crate) use origin::Origin;
pub(crate) use reader::{Reader, TableFlags};
pub(crate) use row_range::RowRange;
pub(crate) use scaling::takes_big_values;
pub(crate) use task::Task;
pub(crate) use typing::{Types, Typing};
