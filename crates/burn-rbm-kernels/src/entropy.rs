//! The entropy of binary units, with its slope.

use std::iter::zip;

use crate::elementary::SATURATION;
use crate::isa::with_simd;
use crate::lanes::Floats;
use crate::line::{Line, WIDTH};
use crate::matrix::HEIGHT;
use crate::target::Target;
use crate::{Cpu, Matrix};

impl Cpu {
    /// For units that are on with the probabilities `σ(inputs + bias)`: the sum of their entropies, and
    /// its gradient for the `inputs`.
    pub fn entropy(self, inputs: &Matrix, bias: &Matrix) -> (f32, Matrix) {
        assert_eq!(bias.dims(), [1, inputs.columns()]);
        let mut slopes = Matrix::stale(inputs.dims());
        let blocks = slopes.blocks(HEIGHT).into_iter();
        let mut tasks = Vec::from_iter(blocks.map(|block| (block, 0.0)));
        self.for_each(&mut tasks, 8 * inputs.line_count(), |(block, total)| {
            let lines = &inputs.panel(block.panel)[block.rows()];
            let bias = bias.line(block.panel, 0);
            // Each column of the padding has the entropy of a fair coin.
            let padding = (WIDTH - inputs.width(block.panel)) as f32;
            with_simd!(self.isa(), |simd| {
                for (slopes, line) in zip(&mut *block.lines, lines) {
                    *total += f64::from(line_entropy(simd, line, &bias, padding, slopes));
                }
            });
        });
        let total: f64 = tasks.iter().map(|(_, total)| total).sum();
        (total as f32, slopes)
    }
}

/// With `e = exp(−|a|)`, the entropy is `ln(1 + e) + |a|·e/(1 + e)`, and its slope is `−a·e/(1 + e)²`.
#[inline(always)]
fn line_entropy<S: Target>(
    simd: S,
    inputs: &Line,
    bias: &Line,
    padding: f32,
    slopes: &mut Line,
) -> f32 {
    let mut sums = Floats::splat(simd, 0.0);
    let mut factors = Floats::splat(simd, 1.0);
    for piece in 0..Floats::<S>::IN_LINE {
        let a = Floats::load(simd, inputs, piece) + Floats::load(simd, bias, piece);
        // Further out the exponential is clamped, and its product with `a` would grow again.
        let a = a.at_least(-SATURATION).at_most(SATURATION);
        let tail = (a.abs() * -1.0).exp();
        let larger = a.all(1.0) / (tail + 1.0);
        let smaller = tail * larger;
        sums = a.abs().mul_add(smaller, sums);
        factors = factors * (tail + 1.0);
        (a * smaller * larger * -1.0).store(slopes, piece);
    }
    sums.sum() + (factors.product() / padding.exp2()).ln()
}
