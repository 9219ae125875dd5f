//! `softplus(x) = max(x, 0) + ln(1 + e^−|x|)`, and its sums along rows.
//!
//! The 64 factors `1 + e^−|x|` of a line have a product below 2⁶⁴, so one logarithm serves them all.

use std::f32::consts::LOG2_E;
use std::iter::zip;

use bytemuck::cast_ref;

use crate::elementary::{exp, ln};
use crate::isa::with_simd;
use crate::lanes::Floats;
use crate::line::{Line, WIDTH};
use crate::target::Target;
use crate::{Cpu, Matrix};

impl Cpu {
    /// `softplus(inputs + bias)`, for a `bias` of one row.
    pub fn softplus(self, inputs: &Matrix, bias: &Matrix) -> Matrix {
        const ODD_RECIPROCALS: [f32; 6] = [1.0 / 11.0, 1.0 / 9.0, 1.0 / 7.0, 0.2, 1.0 / 3.0, 1.0];
        assert_eq!(bias.dims(), [1, inputs.columns()]);
        let mut out = Matrix::stale(inputs.dims());
        self.for_each(
            &mut out.blocks(WIDTH),
            8 * inputs.line_count(),
            move |block| {
                let (bias, width) = (bias.line(block.panel, 0), bias.width(block.panel));
                let inputs = &inputs.panel(block.panel)[block.rows()];
                with_simd!(self.isa(), |simd| {
                    for (out, mut line) in block.lines.iter_mut().zip(inputs.iter().copied()) {
                        line.add_scaled(&bias, 1.0);
                        let (ramps, tails) = parts(simd, &line);
                        for (out, (ramp, tail)) in
                            out.0.iter_mut().zip(ramps.0.iter().zip(&tails.0))
                        {
                            // ln(1 + e) = 2·artanh(e / (2 + e)), and that argument is at most 1/3.
                            let (argument, mut series) = (tail / (2.0 + tail), 1.0 / 13.0);
                            for coefficient in ODD_RECIPROCALS {
                                series = series * (argument * argument) + coefficient;
                            }
                            *out = ramp + 2.0 * argument * series;
                        }
                        if width < WIDTH {
                            out.0[width..].fill(0.0);
                        }
                    }
                });
            },
        );
        out
    }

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
    /// the differences first keeps the digits that two large sums would lose. Neither scale is negative.
    pub fn softplus_gains(self, inputs: &Matrix, bias: &Matrix, [from, to]: [f32; 2]) -> Vec<f32> {
        assert!(from >= 0.0 && to >= 0.0);
        self.line_totals(inputs, bias, move |lines, bias, _, totals| {
            with_simd!(self.isa(), |simd| {
                for (lines, totals) in zip(lines.chunks(WIDTH), totals.chunks_mut(WIDTH)) {
                    let mut ratios = Line([1.0; WIDTH]);
                    for ((line, total), ratio) in zip(zip(lines, &mut *totals), &mut ratios.0) {
                        [*total, *ratio] = gain(simd, line, bias, [from, to]);
                    }
                    for (total, log) in zip(totals, ln(simd, ratios).0) {
                        *total += log;
                    }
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
    let (ramps, mut tails) = parts(simd, line);
    if width < WIDTH {
        tails.0[width..].fill(0.0);
    }
    ramps.total(simd) + product(simd, &tails).ln()
}

/// `max(x, 0)` and `e^−|x|`.
#[inline(always)]
fn parts<S: Target>(simd: S, line: &Line) -> (Line, Line) {
    let (mut ramps, mut exponents) = (Line::ZERO, Line::ZERO);
    for index in 0..WIDTH {
        let x = line.0[index];
        ramps.0[index] = if x > 0.0 { x } else { 0.0 };
        exponents.0[index] = -x.abs();
    }
    (ramps, exp(simd, exponents))
}

/// A line's gain is the first number plus the logarithm of the second. The padding gains nothing.
#[inline(always)]
fn gain<S: Target>(simd: S, inputs: &Line, bias: &Line, [from, to]: [f32; 2]) -> [f32; 2] {
    let mut ramps = Floats::splat(simd, 0.0);
    let mut ratios = Floats::splat(simd, 1.0);
    for piece in 0..Floats::<S>::IN_LINE {
        let sums = Floats::load(simd, inputs, piece) + Floats::load(simd, bias, piece);
        let before = (sums.abs() * (-LOG2_E * from)).exp2_of_small() + 1.0;
        let after = (sums.abs() * (-LOG2_E * to)).exp2_of_small() + 1.0;
        ramps = ramps + sums.at_least(0.0);
        ratios = ratios * (after / before);
    }
    [(to - from) * ramps.sum(), ratios.product()]
}

/// The product of `1 + tail`.
#[inline(always)]
fn product<S: Target>(simd: S, tails: &Line) -> f32 {
    let mut product = simd.splat_f32s(1.0);
    for &tail in cast_ref::<Line, S::Vectors>(tails).as_ref() {
        product = simd.mul_add_e_f32s(product, tail, product);
    }
    simd.reduce_product_f32s(product)
}
