//! Tables with a user, an item and a rating in each row.

mod layout;
mod names;
mod rows;

pub use names::rating_columns;
pub(in crate::formats) use rows::rating_list;
