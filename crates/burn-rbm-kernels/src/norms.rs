//! The sum of each column's absolute values, and its gradient.

use crate::isa::with_simd;
use crate::line::{Line, WIDTH};
use crate::{Cpu, Matrix};

impl Cpu {
    /// One row: `Σᵢ |matrixᵢⱼ|`.
    pub fn absolute_sums(self, matrix: &Matrix) -> Matrix {
        let mut out = Matrix::stale([1, matrix.columns()]);
        self.for_each(&mut out.blocks(1), 2 * matrix.line_count(), |block| {
            with_simd!(self.isa(), |_simd| {
                let mut total = Line::ZERO;
                // Partial sums keep the digits that one long sum would lose.
                for lines in matrix.panel(block.panel).chunks(WIDTH) {
                    let mut sum = Line::ZERO;
                    for line in lines {
                        sum = Line::from_fn(|i| sum.0[i] + line.0[i].abs());
                    }
                    total.add_scaled(&sum, 1.0);
                }
                block.lines[0] = total;
            });
        });
        out
    }

    /// Each value's sign, which is 0 at 0, times its column's number in the one row of `factors`.
    pub fn scaled_signs(self, matrix: &Matrix, factors: &Matrix) -> Matrix {
        assert_eq!(factors.dims(), [1, matrix.columns()]);
        let mut out = Matrix::stale(matrix.dims());
        self.for_each(&mut out.blocks(WIDTH), 2 * matrix.line_count(), |block| {
            let factors = factors.line(block.panel, 0);
            let lines = &matrix.panel(block.panel)[block.rows()];
            with_simd!(self.isa(), |_simd| {
                for (out, line) in block.lines.iter_mut().zip(lines) {
                    *out = Line::from_fn(|i| {
                        (f32::from(line.0[i] > 0.0) - f32::from(line.0[i] < 0.0)) * factors.0[i]
                    });
                }
            });
        });
        out
    }
}
