//! Tables whose columns have types and nulls of their own: Parquet files, and frames in memory.

mod column;
mod frame;

pub(super) use column::{Column, Form, Value};
pub(super) use frame::{Field, Frame, dataset, labels, text};
