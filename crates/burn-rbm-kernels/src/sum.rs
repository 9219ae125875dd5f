//! Sums of matrices, down their columns and along their rows.

use crate::isa::with_simd;
use crate::line::{Line, WIDTH, count, ones};
use crate::matrix::runs;
use crate::{Cpu, Matrix};

impl Cpu {
    /// `matrix + scale · other`.
    pub fn add_scaled(self, mut matrix: Matrix, other: &Matrix, scale: f32) -> Matrix {
        assert_eq!(matrix.dims(), other.dims());
        self.for_each(&mut matrix.blocks(WIDTH), 4 * other.line_count(), |block| {
            with_simd!(self.isa(), |_simd| {
                for (row, line) in block.rows().zip(&mut *block.lines) {
                    line.add_scaled(&other.line(block.panel, row), scale);
                }
            });
        });
        matrix
    }

    /// One row: the sum over `terms` of a scale times the sum of a matrix's rows.
    pub fn column_sums(self, terms: &[(&Matrix, f32)]) -> Matrix {
        let columns = terms.first().map_or(0, |(matrix, _)| matrix.columns());
        assert!(terms.iter().all(|(matrix, _)| matrix.columns() == columns));
        let work = |matrix: &Matrix| matrix.block_sums(0).map_or(reading(matrix), |_| 0);
        let work = terms.iter().map(|(matrix, _)| work(matrix)).sum();
        let mut out = Matrix::stale([1, columns]);
        self.for_each_share(&mut out.blocks(1), work, move |blocks| {
            with_simd!(self.isa(), |_simd| {
                for block in blocks {
                    let mut total = Line::ZERO;
                    for (matrix, scale) in terms {
                        total.add_scaled(&panel_sum(matrix, block.panel), *scale);
                    }
                    block.lines[0] = total;
                }
            });
        });
        out
    }

    /// One row: the sum of the rows, each times its weight.
    pub fn weighted_sum(self, weights: &[f32], matrix: &Matrix) -> Matrix {
        assert_eq!(weights.len(), matrix.rows());
        let mut out = Matrix::stale([1, matrix.columns()]);
        self.for_each(&mut out.blocks(1), reading(matrix), move |block| {
            with_simd!(self.isa(), |_simd| {
                let mut sum = Line::ZERO;
                if let Some(masks) = sparse_bits(matrix, block.panel) {
                    for (&mask, &weight) in masks.iter().zip(weights) {
                        ones(mask).for_each(|column| sum.0[column] += weight);
                    }
                } else {
                    for (row, &weight) in weights.iter().enumerate() {
                        sum.add_scaled(&matrix.line(block.panel, row), weight);
                    }
                }
                block.lines[0] = sum;
            });
        });
        out
    }

    /// For each row, its dot product with the same row of `other`, or with its only row.
    pub fn row_dots(self, matrix: &Matrix, other: &Matrix) -> Vec<f32> {
        assert_eq!(matrix.columns(), other.columns());
        assert!([1, matrix.rows()].contains(&other.rows()));
        self.sum_along_rows(matrix, reading(matrix), move |panel, first_row, totals| {
            with_simd!(self.isa(), |simd| {
                let masks = sparse_bits(matrix, panel);
                let others = other.panel(panel);
                for (row, total) in (first_row..).zip(totals) {
                    let factors = &others[row.min(others.len() - 1)].0;
                    *total = match masks {
                        Some(masks) => ones(masks[row]).map(|column| factors[column]).sum(),
                        None => {
                            let line = matrix.line(panel, row);
                            Line::from_fn(|column| line.0[column] * factors[column]).total(simd)
                        }
                    };
                }
            });
        })
    }

    /// For each row, the sum of a number for each of its lines. `fill` takes a panel, a first row
    /// and the numbers from there on. The work is shared by panels, as it was in writing them.
    pub(crate) fn sum_along_rows(
        self,
        matrix: &Matrix,
        work: usize,
        fill: impl Fn(usize, usize, &mut [f32]) + Sync,
    ) -> Vec<f32> {
        let mut totals = vec![0.0; matrix.line_count()];
        let mut tasks: Vec<_> = runs(&mut totals, matrix.rows()).collect();
        self.for_each(&mut tasks, work, move |(panel, first_row, totals)| {
            fill(*panel, *first_row, totals);
        });
        let mut sums = vec![0.0; matrix.rows()];
        for totals in totals.chunks_exact(matrix.rows().max(1)) {
            for (sum, &total) in sums.iter_mut().zip(totals) {
                *sum += f64::from(total);
            }
        }
        sums.into_iter().map(|sum| sum as f32).collect()
    }
}

/// A panel's masks, if it has so few ones that they are best taken one by one.
#[inline(always)]
fn sparse_bits(matrix: &Matrix, panel: usize) -> Option<&[u64]> {
    const MOST_ONES: usize = 4;
    let masks = &matrix.bits()?[panel * matrix.rows()..][..matrix.rows()];
    (count(masks.iter().copied()) <= MOST_ONES * masks.len()).then_some(masks)
}

/// The work of reading a matrix. Floats are best left to the thread that wrote them.
fn reading(matrix: &Matrix) -> usize {
    matrix.line_count() * matrix.bits().map_or(8, |_| 1)
}

#[inline(always)]
fn panel_sum(matrix: &Matrix, panel: usize) -> Line {
    let Some(masks) = matrix.bits() else {
        return Line::sum((matrix.block_sums(panel)).unwrap_or_else(|| matrix.panel(panel)));
    };
    // Sixty-four counters side by side: plane `i` holds bit `i` of each.
    let mut sum = Line::ZERO;
    for masks in masks[panel * matrix.rows()..][..matrix.rows()].chunks(15) {
        let mut planes = [0u64; 4];
        for &mask in masks {
            let mut carry = mask;
            for plane in &mut planes {
                (*plane, carry) = (*plane ^ carry, *plane & carry);
            }
        }
        for (plane, weight) in planes.into_iter().zip([1.0, 2.0, 4.0, 8.0]) {
            if plane != 0 {
                sum.add_scaled(&Line::from_bits(plane), weight);
            }
        }
    }
    sum
}
