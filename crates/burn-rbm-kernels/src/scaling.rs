//! Scaling a matrix: as a whole, column by column, or with values dropped at random.

use crate::isa::with_simd;
use crate::line::{Line, WIDTH};
use crate::{Cpu, Matrix, Noise};

/// A random choice of a matrix's values. The same `noise` chooses the same positions.
#[derive(Clone, Copy, Debug)]
pub struct Thinning {
    /// A value is kept where the number from `noise` is below this.
    pub keep: f32,
    /// The factor for the values that are kept.
    pub scale: f32,
    /// What the others become.
    pub fill: f32,
    /// The random numbers.
    pub noise: Noise,
}

impl Thinning {
    /// The same choice, for the rows from this one on.
    #[must_use]
    pub fn starting_at(self, row: usize) -> Self {
        let noise = self.noise.starting_at(row);
        Self { noise, ..self }
    }
}

impl Cpu {
    /// `scale · matrix`.
    pub fn scale(self, mut matrix: Matrix, scale: f32) -> Matrix {
        let work = 4 * matrix.line_count();
        self.for_each(&mut matrix.blocks(WIDTH), work, |block| {
            with_simd!(self.isa(), |_simd| {
                for line in block.lines.iter_mut() {
                    for value in &mut line.0 {
                        *value *= scale;
                    }
                }
            });
        });
        matrix
    }

    /// A thinned copy of `matrix`.
    pub fn thin(self, matrix: &Matrix, thinning: Thinning) -> Matrix {
        let mut out = Matrix::stale(matrix.dims());
        self.for_each(&mut out.blocks(WIDTH), 8 * matrix.line_count(), |block| {
            let sources = &matrix.panel(block.panel)[block.rows()];
            let width = matrix.width(block.panel);
            with_simd!(self.isa(), |simd| {
                // Copies, which the stores cannot alias, let the choice below become a blend.
                let Thinning {
                    keep,
                    scale,
                    fill,
                    noise,
                } = thinning;
                for (offset, (line, source)) in block.lines.iter_mut().zip(sources).enumerate() {
                    let uniforms = noise.row(block.first_row + offset).line(simd, block.panel);
                    let source = source.0;
                    for (column, (value, source)) in line.0.iter_mut().zip(&source).enumerate() {
                        let kept = scale * source;
                        *value = if uniforms.0[column] < keep {
                            kept
                        } else {
                            fill
                        };
                    }
                    if width < WIDTH {
                        line.0[width..].fill(0.0);
                    }
                }
            });
        });
        out
    }

    /// Shrinks each column whose Euclidean norm is above `limit`, which is positive, to that norm.
    pub fn limit_norms(self, matrix: &mut Matrix, limit: f32) {
        let (work, rows) = (2 * matrix.line_count(), matrix.rows());
        self.for_each(&mut matrix.blocks(rows.max(1)), work, |block| {
            with_simd!(self.isa(), |_simd| {
                let mut factors = Line::ZERO;
                for line in block.lines.iter() {
                    for (squares, value) in factors.0.iter_mut().zip(&line.0) {
                        *squares += value * value;
                    }
                }
                for factor in &mut factors.0 {
                    *factor = limit / factor.sqrt().max(limit);
                }
                if factors.0.iter().any(|&factor| factor < 1.0) {
                    for line in block.lines.iter_mut() {
                        for (value, factor) in line.0.iter_mut().zip(&factors.0) {
                            *value *= factor;
                        }
                    }
                }
            });
        });
    }
}
