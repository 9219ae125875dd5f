//! Sums of `softplus(x) = max(x, 0) + ln(1 + e^−|x|)` along rows.
//!
//! The 64 factors `1 + e^−|x|` of a line have a product below 2⁶⁴, so one logarithm serves them all.

use crate::elementary::exp;
use crate::isa::with_simd;
use crate::line::{Line, WIDTH};
use crate::target::Target;
use crate::{Cpu, Matrix};

impl Cpu {
    /// For each row, `Σⱼ softplus(inputsⱼ + biasⱼ)`.
    pub fn softplus_sums(self, inputs: &Matrix, bias: &Matrix) -> Vec<f32> {
        self.line_totals(inputs, bias, move |lines, bias, width, totals| {
            with_simd!(self.isa(), |simd| {
                for (line, total) in lines.iter().zip(totals) {
                    let mut line = *line;
                    line.add_scaled(bias, 1.0);
                    *total = softplus_total(simd, &line, width);
                }
            });
        })
    }

    /// For each row, `Σⱼ softplus(to·aⱼ) − softplus(from·aⱼ)`, where `a = inputs + bias`. Taking
    /// the differences first keeps the digits that two large sums would lose.
    pub fn softplus_gains(self, inputs: &Matrix, bias: &Matrix, [from, to]: [f32; 2]) -> Vec<f32> {
        self.line_totals(inputs, bias, move |lines, bias, _, totals| {
            with_simd!(self.isa(), |simd| {
                for (line, total) in lines.iter().zip(totals) {
                    let mut line = *line;
                    line.add_scaled(bias, 1.0);
                    // The padding gives both the same factors.
                    let (mut ramps, before) = parts(simd, &line, from);
                    let (later_ramps, after) = parts(simd, &line, to);
                    ramps.add_scaled(&later_ramps, -1.0);
                    *total = (after.product() / before.product()).ln() - ramps.total();
                }
            });
        })
    }

    /// For each row, the sum of what `fill` makes of its lines, given their bias and their width.
    fn line_totals(
        self,
        inputs: &Matrix,
        bias: &Matrix,
        fill: impl Fn(&[Line], &Line, usize, &mut [f32]) + Sync,
    ) -> Vec<f32> {
        assert_eq!(bias.dims(), [1, inputs.columns()]);
        self.sum_along_rows(
            inputs,
            8 * inputs.line_count(),
            move |panel, first_row, totals| {
                let (lines, width) = (&inputs.panel(panel)[first_row..], inputs.width(panel));
                fill(lines, &bias.line(panel, 0), width, totals);
            },
        )
    }
}

/// The sum of the softplus of the first `width` values. The others are zero.
#[inline(always)]
pub(crate) fn softplus_total<S: Target>(simd: S, line: &Line, width: usize) -> f32 {
    let (ramps, mut factors) = parts(simd, line, 1.0);
    if width < WIDTH {
        factors.0[width..].fill(1.0);
    }
    ramps.total() + factors.product().ln()
}

/// `max(x, 0)` and `1 + e^−|x|`, for `x = scale·value`.
#[inline(always)]
fn parts<S: Target>(simd: S, line: &Line, scale: f32) -> (Line, Line) {
    let (mut ramps, mut factors) = (Line::ZERO, Line::ZERO);
    for index in 0..WIDTH {
        let x = scale * line.0[index];
        ramps.0[index] = if x > 0.0 { x } else { 0.0 };
        factors.0[index] = -x.abs();
    }
    factors = exp(simd, factors);
    for factor in &mut factors.0 {
        *factor += 1.0;
    }
    (ramps, factors)
}
