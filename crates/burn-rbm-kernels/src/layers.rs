//! The activations of a feed-forward layer, and the way back through them.

use crate::isa::with_simd;
use crate::line::WIDTH;
use crate::{Cpu, Matrix};

/// Smaller slopes become zero: products then skip them, and none of theirs is denormal.
const NEGLIGIBLE: f32 = 1e-12;

impl Cpu {
    /// `max(inputs + bias, floor)`, for a `bias` of one row and a `floor` of at most zero.
    pub fn add_above(self, inputs: Matrix, bias: &Matrix, floor: f32) -> Matrix {
        assert_eq!(bias.dims(), [1, inputs.columns()]);
        self.combine(inputs, bias, move |input, bias| match input + bias {
            sum if sum < floor => floor,
            sum => sum,
        })
    }

    /// `slopes` where `outputs` is above zero, and zero elsewhere.
    pub fn through_rectifier(self, slopes: Matrix, outputs: &Matrix) -> Matrix {
        assert_eq!(slopes.dims(), outputs.dims());
        self.combine(slopes, outputs, |slope, output| {
            flushed(if output > 0.0 { slope } else { 0.0 })
        })
    }

    /// `slopes · outputs · (1 − outputs)`.
    pub fn through_logistic(self, slopes: Matrix, outputs: &Matrix) -> Matrix {
        assert_eq!(slopes.dims(), outputs.dims());
        self.combine(slopes, outputs, |slope, output| {
            flushed(slope * output * (1.0 - output))
        })
    }

    /// `join` must make zero of two zeros, which pad the last panel.
    fn combine(
        self,
        mut matrix: Matrix,
        other: &Matrix,
        join: impl Fn(f32, f32) -> f32 + Copy + Sync,
    ) -> Matrix {
        let work = 4 * matrix.line_count();
        self.for_each(&mut matrix.blocks(WIDTH), work, |block| {
            with_simd!(self.isa(), |_simd| {
                for (row, line) in (block.first_row..).zip(block.lines.iter_mut()) {
                    let others = other.line(block.panel, row.min(other.rows() - 1));
                    for (value, other) in line.0.iter_mut().zip(others.0) {
                        *value = join(*value, other);
                    }
                }
            });
        });
        matrix
    }
}

#[inline(always)]
pub(crate) fn flushed(slope: f32) -> f32 {
    if slope.abs() < NEGLIGIBLE { 0.0 } else { slope }
}
