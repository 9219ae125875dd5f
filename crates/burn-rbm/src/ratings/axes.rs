//! The hidden units' axes in which the machine is restricted.

use super::symmetric::Symmetric;

/// Jacobi's method doubles its correct digits in each sweep.
const SWEEPS: usize = 10;

/// The unit eigenvectors of a matrix, from the largest eigenvalue down.
pub(super) fn principal_axes(matrix: &Symmetric, side: usize) -> Vec<Vec<f64>> {
    let square = |entry: &dyn Fn(usize, usize) -> f64| {
        let row = |row| Vec::from_iter((0..side).map(|column| entry(row, column)));
        Vec::from_iter((0..side).map(row))
    };
    let mut rest = square(&|row, column| matrix.get(row, column));
    let mut axes = square(&|row, column| f64::from(row == column));
    let planes = (0..side).flat_map(|second| (0..second).map(move |first| [first, second]));
    for [first, second] in (0..SWEEPS).flat_map(|_| planes.clone()) {
        let coupling = rest[first][second];
        if coupling.abs() <= f64::EPSILON * (rest[first][first] + rest[second][second]) {
            continue;
        }
        let angle = 0.5 * (2.0 * coupling).atan2(rest[first][first] - rest[second][second]);
        let (sine, cosine) = angle.sin_cos();
        let turn = |a: f64, b: f64| (cosine * a + sine * b, cosine * b - sine * a);
        for rows in [&mut rest, &mut axes] {
            let (before, after) = rows.split_at_mut(second);
            for (a, b) in before[first].iter_mut().zip(&mut after[0]) {
                (*a, *b) = turn(*a, *b);
            }
        }
        for row in &mut rest {
            (row[first], row[second]) = turn(row[first], row[second]);
        }
    }
    let mut order = Vec::from_iter(0..side);
    order.sort_by(|&a, &b| rest[b][b].total_cmp(&rest[a][a]));
    order.into_iter().map(|axis| axes[axis].clone()).collect()
}
