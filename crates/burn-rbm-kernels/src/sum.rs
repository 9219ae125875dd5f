//! Sums of matrices, down their columns and along their rows.

use crate::elementary::softplus;
use crate::isa::with_simd;
use crate::line::{Line, WIDTH};
use crate::{Cpu, Matrix};

impl Cpu {
    /// `matrix + scale · other`.
    pub fn add_scaled(self, mut matrix: Matrix, other: &Matrix, scale: f32) -> Matrix {
        assert_eq!(matrix.dims(), other.dims());
        self.for_each(&mut matrix.blocks(WIDTH), 4 * other.line_count(), |block| {
            let others = &other.panel(block.panel)[block.rows()];
            with_simd!(self.isa(), |_simd| {
                for (line, other) in block.lines.iter_mut().zip(others) {
                    line.add_scaled(other, scale);
                }
            });
        });
        matrix
    }

    /// One row: the sum over `terms` of a scale times the sum of a matrix's rows.
    pub fn column_sums(self, terms: &[(&Matrix, f32)]) -> Matrix {
        let columns = terms.first().map_or(0, |(matrix, _)| matrix.columns());
        assert!(terms.iter().all(|(matrix, _)| matrix.columns() == columns));
        let work: usize = terms.iter().map(|(matrix, _)| matrix.line_count()).sum();
        let mut out = Matrix::stale([1, columns]);
        self.for_each(&mut out.blocks(1), 4 * work, |block| {
            with_simd!(self.isa(), |_simd| {
                let mut total = Line::ZERO;
                for (matrix, scale) in terms {
                    let mut sum = Line::ZERO;
                    for line in matrix.panel(block.panel) {
                        sum.add_scaled(line, 1.0);
                    }
                    total.add_scaled(&sum, *scale);
                }
                block.lines[0] = total;
            });
        });
        out
    }

    /// For each row, `Σⱼ softplus(inputsⱼ + biasⱼ)`.
    pub fn softplus_sums(self, inputs: &Matrix, bias: &Matrix) -> Vec<f32> {
        self.for_each_row(inputs, |row| {
            with_simd!(self.isa(), |simd| row_sum(
                inputs,
                bias,
                row,
                #[inline(always)]
                |input| softplus(simd, input)
            ))
        })
    }

    /// For each row, `Σⱼ softplus(to·aⱼ) − softplus(from·aⱼ)`, where `a = inputs + bias`. Taking
    /// the differences first keeps the digits that two large sums would lose.
    pub fn softplus_gains(self, inputs: &Matrix, bias: &Matrix, [from, to]: [f32; 2]) -> Vec<f32> {
        self.for_each_row(inputs, |row| {
            with_simd!(self.isa(), |simd| row_sum(
                inputs,
                bias,
                row,
                #[inline(always)]
                |input| softplus(simd, to * input) - softplus(simd, from * input)
            ))
        })
    }

    /// For each row, its dot product with the same row of `other`, or with its only row.
    pub fn row_dots(self, matrix: &Matrix, other: &Matrix) -> Vec<f32> {
        assert_eq!(matrix.columns(), other.columns());
        assert!([1, matrix.rows()].contains(&other.rows()));
        self.for_each_row(matrix, |row| {
            with_simd!(self.isa(), |_simd| {
                let mut sums = Line::ZERO;
                for panel in 0..matrix.panels() {
                    let pairs = matrix.panel(panel)[row]
                        .0
                        .iter()
                        .zip(&other.panel(panel)[row.min(other.rows() - 1)].0);
                    for (sum, (a, b)) in sums.0.iter_mut().zip(pairs) {
                        *sum += a * b;
                    }
                }
                sums.total()
            })
        })
    }

    pub(crate) fn for_each_row(
        self,
        matrix: &Matrix,
        value: impl Fn(usize) -> f32 + Sync,
    ) -> Vec<f32> {
        let mut out = vec![0.0; matrix.rows()];
        let mut tasks: Vec<_> = out.iter_mut().enumerate().collect();
        self.for_each(&mut tasks, 8 * matrix.line_count(), |(row, out)| {
            **out = value(*row)
        });
        out
    }
}

/// `Σⱼ term(inputsⱼ + biasⱼ)` along one row.
#[inline(always)]
fn row_sum(inputs: &Matrix, bias: &Matrix, row: usize, term: impl Fn(f32) -> f32) -> f32 {
    assert_eq!(bias.dims(), [1, inputs.columns()]);
    let mut sums = Line::ZERO;
    for panel in 0..inputs.panels() {
        let mut line = inputs.panel(panel)[row];
        for (value, bias) in line.0.iter_mut().zip(&bias.panel(panel)[0].0) {
            *value = term(*value + bias);
        }
        line.0[inputs.width(panel)..].fill(0.0);
        sums.add_scaled(&line, 1.0);
    }
    sums.total()
}
