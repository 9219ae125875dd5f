//! Sums over the pairs of a row and a class, whose inputs are `rowsₙ + classesₖ + bias`.

use crate::elementary::logistic;
use crate::isa::with_simd;
use crate::line::{Line, WIDTH};
use crate::softplus::softplus_total;
use crate::{Cpu, Matrix};

/// A pair with a smaller coefficient adds nothing that `f32` could keep, and is skipped.
const NEGLIGIBLE: f32 = 1e-12;

impl Cpu {
    /// For each row and class, in row-major order, the sum of the softplus of the pair's inputs.
    pub fn pair_softplus_sums(self, rows: &Matrix, classes: &Matrix, bias: &Matrix) -> Vec<f32> {
        assert_eq!(classes.columns(), rows.columns());
        assert_eq!(bias.dims(), [1, rows.columns()]);
        let mut out = vec![0.0; rows.rows() * classes.rows()];
        let mut tasks: Vec<_> = out.chunks_mut(classes.rows()).enumerate().collect();
        let work = 8 * rows.line_count() * classes.rows();
        self.for_each(&mut tasks, work, |(row, out)| {
            with_simd!(self.isa(), |simd| {
                for (class, out) in out.iter_mut().enumerate() {
                    let mut sum = 0.0;
                    for panel in 0..rows.panels() {
                        let line = inputs(rows, classes, bias, panel, *row, class);
                        sum += f64::from(softplus_total(simd, &line, rows.width(panel)));
                    }
                    *out = sum as f32;
                }
            });
        });
        out
    }

    /// The logistic function of each pair's inputs times its coefficient, summed over the classes
    /// (a matrix like `rows`) and over the rows (a matrix like `classes`).
    pub fn pair_logistic_sums(
        self,
        rows: &Matrix,
        classes: &Matrix,
        bias: &Matrix,
        coefficients: &Matrix,
    ) -> [Matrix; 2] {
        assert_eq!(classes.columns(), rows.columns());
        assert_eq!(bias.dims(), [1, rows.columns()]);
        assert_eq!(coefficients.dims(), [rows.rows(), classes.rows()]);
        let [mut by_row, mut by_class] = [rows, classes].map(|like| Matrix::zeros(like.dims()));
        let mut tasks: Vec<_> = (by_row.blocks(rows.rows()).into_iter())
            .zip(by_class.blocks(classes.rows()))
            .collect();
        let work = 8 * rows.line_count() * classes.rows();
        self.for_each(&mut tasks, work, |(by_row, by_class)| {
            let (panel, width) = (by_row.panel, rows.width(by_row.panel));
            with_simd!(self.isa(), |simd| {
                for (row, by_row) in by_row.lines.iter_mut().enumerate() {
                    for (class, by_class) in by_class.lines.iter_mut().enumerate() {
                        let coefficient = coefficients.get(row, class);
                        if coefficient.abs() < NEGLIGIBLE {
                            continue;
                        }
                        let mut line =
                            logistic(simd, inputs(rows, classes, bias, panel, row, class));
                        if width < WIDTH {
                            line.0[width..].fill(0.0);
                        }
                        by_row.add_scaled(&line, coefficient);
                        by_class.add_scaled(&line, coefficient);
                    }
                }
            });
        });
        [by_row, by_class]
    }
}

#[inline(always)]
fn inputs(
    rows: &Matrix,
    classes: &Matrix,
    bias: &Matrix,
    panel: usize,
    row: usize,
    class: usize,
) -> Line {
    let mut line = rows.panel(panel)[row];
    line.add_scaled(&classes.panel(panel)[class], 1.0);
    line.add_scaled(&bias.panel(panel)[0], 1.0);
    line
}
