//! What all sparse formats come down to: a list of cells, in any order, in a matrix of zeros.

mod list;
mod sorted;

pub(super) use list::{Entries, Precision};
