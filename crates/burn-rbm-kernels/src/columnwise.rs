//! Arithmetic with a number for each column, as Gaussian units need.

use crate::elementary::{cos_turns, ln};
use crate::isa::with_simd;
use crate::line::{Line, WIDTH};
use crate::{Cpu, Matrix, Noise};

impl Cpu {
    /// `(matrix + shift) · scale`, for a `shift` and a `scale` of one row.
    pub fn affine(self, mut matrix: Matrix, shift: &Matrix, scale: &Matrix) -> Matrix {
        assert_eq!([shift.dims(), scale.dims()], [[1, matrix.columns()]; 2]);
        let work = 4 * matrix.line_count();
        self.for_each(&mut matrix.blocks(WIDTH), work, |block| {
            let [shift, scale] = [shift, scale].map(|row| row.line(block.panel, 0));
            with_simd!(self.isa(), |_simd| {
                for line in block.lines.iter_mut() {
                    for column in 0..WIDTH {
                        line.0[column] = (line.0[column] + shift.0[column]) * scale.0[column];
                    }
                }
            });
        });
        matrix
    }

    /// Each value times that of `other` in the same row, or in its only row.
    pub fn multiply(self, matrix: &Matrix, other: &Matrix) -> Matrix {
        assert_eq!(matrix.columns(), other.columns());
        assert!([1, matrix.rows()].contains(&other.rows()));
        let mut out = Matrix::stale(matrix.dims());
        self.for_each(&mut out.blocks(WIDTH), 4 * matrix.line_count(), |block| {
            with_simd!(self.isa(), |_simd| {
                for (row, line) in (block.first_row..).zip(block.lines.iter_mut()) {
                    let mut products = matrix.line(block.panel, row);
                    let factors = other.line(block.panel, row.min(other.rows() - 1));
                    for (product, factor) in products.0.iter_mut().zip(factors.0) {
                        *product *= factor;
                    }
                    *line = products;
                }
            });
        });
        out
    }

    /// Adds normal noise with each column's deviation.
    ///
    /// It is the Box–Muller transform `√(−2·ln(1 − r))·cos(2πt)` of the [`Noise::polar`] numbers.
    pub fn add_normal(self, mut matrix: Matrix, deviations: &Matrix, noise: Noise) -> Matrix {
        assert_eq!(deviations.dims(), [1, matrix.columns()]);
        let (work, polar) = (32 * matrix.line_count(), noise.polar());
        self.for_each(&mut matrix.blocks(WIDTH), work, |block| {
            let deviations = deviations.line(block.panel, 0);
            with_simd!(self.isa(), |simd| {
                for (row, line) in (block.first_row..).zip(block.lines.iter_mut()) {
                    let shares = polar[0].row(row).line(simd, block.panel);
                    let radii = Line::from_fn(|column| 1.0 - shares.0[column]);
                    let turns = polar[1].row(row).line(simd, block.panel);
                    let (logs, cosines) = (ln(simd, radii), cos_turns(simd, turns));
                    for column in 0..WIDTH {
                        let normal = (-2.0 * logs.0[column]).sqrt() * cosines.0[column];
                        line.0[column] += deviations.0[column] * normal;
                    }
                }
            });
        });
        matrix
    }
}
