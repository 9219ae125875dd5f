//! From inputs to probabilities, and from probabilities to states.

use crate::elementary::logistic;
use crate::isa::with_simd;
use crate::line::WIDTH;
use crate::pattern::Pattern;
use crate::{Cpu, Matrix, Noise};

impl Cpu {
    /// `σ(inputs + bias)`, for a `bias` of one row.
    pub fn logistic(self, mut inputs: Matrix, bias: &Matrix) -> Matrix {
        assert_eq!(bias.dims(), [1, inputs.columns()]);
        let work = 8 * inputs.line_count();
        self.for_each(&mut inputs.blocks(WIDTH), work, |block| {
            let width = bias.width(block.panel);
            let bias = bias.panel(block.panel)[0];
            with_simd!(self.isa(), |simd| {
                for line in block.lines.iter_mut() {
                    for (value, bias) in line.0.iter_mut().zip(&bias.0) {
                        *value = logistic(simd, *value + bias);
                    }
                    if width < WIDTH {
                        line.0[width..].fill(0.0);
                    }
                }
            });
        });
        inputs
    }

    /// 1 where the number from `noise` is below the probability, else 0.
    pub fn bernoulli(self, probs: &Matrix, noise: Noise) -> Matrix {
        let mut out = Matrix::stale(probs.dims());
        let mut masks = vec![0; probs.line_count()];
        let panels = masks.chunks_mut(probs.rows().max(1));
        let blocks = out.blocks(WIDTH).into_iter();
        let mut tasks: Vec<_> =
            (blocks.zip(panels.flat_map(|masks| masks.chunks_mut(WIDTH)))).collect();
        self.for_each(&mut tasks, 8 * probs.line_count(), |(block, masks)| {
            let probs = &probs.panel(block.panel)[block.rows()];
            let first_column = (block.panel * WIDTH) as u32;
            with_simd!(self.isa(), |_simd| {
                for (offset, (states, probs)) in block.lines.iter_mut().zip(probs).enumerate() {
                    let noise = noise.row(block.first_row + offset);
                    let probs = probs.0;
                    for (column, (state, prob)) in states.0.iter_mut().zip(&probs).enumerate() {
                        let uniform = noise.uniform(first_column.wrapping_add(column as u32));
                        *state = if uniform < *prob { 1.0 } else { 0.0 };
                    }
                    masks[offset] = states.nonzeros();
                }
            });
        });
        out.with_pattern(Pattern {
            masks,
            binary: true,
        })
    }
}
