//! Sums down the columns of a matrix.

use std::iter::zip;
use std::ops::Range;

use burn_rbm_data::Matrix;

/// For a matrix of gaps, they are the number of gaps in each column.
pub(super) fn column_sums(matrix: &Matrix) -> Vec<f64> {
    let pass = |rows: Range<usize>| {
        let mut sums = vec![0.0; matrix.columns()];
        for row in rows {
            matrix.for_each_nonzero(row, |column, value| sums[column] += f64::from(value));
        }
        sums
    };
    let join = |above, below| zip(above, below).map(|(own, other)| own + other).collect();
    matrix.by_shares(pass, join)
}
