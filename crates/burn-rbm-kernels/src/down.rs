//! Products with the transposed weights, which are transposed a tile at a time.

use crate::activation::Units;
use crate::buffer::Buffer;
use crate::isa::with_simd;
use crate::line::{Line, WIDTH};
use crate::up::{HEIGHT, add_tile};
use crate::{Cpu, Matrix, Noise, transpose};

impl Cpu {
    /// `rows · weightsᵀ`, skipping the zeros of `rows`.
    pub fn product_transposed(self, rows: &Matrix, weights: &Matrix) -> Matrix {
        let halves = Halves::new(self, rows, weights);
        let mut out = Matrix::stale([rows.rows(), weights.rows()]);
        let work = 4 * out.line_count();
        self.for_each(&mut out.blocks(WIDTH), work, |block| {
            with_simd!(self.isa(), |_simd| {
                for (row, line) in block.rows().zip(&mut *block.lines) {
                    *line = halves.sum(block.panel, row);
                }
            });
        });
        out
    }

    /// A draw from `σ(rows · weightsᵀ + bias)`.
    pub fn draw_transposed(
        self,
        rows: &Matrix,
        weights: &Matrix,
        bias: &Matrix,
        noise: Noise,
    ) -> Matrix {
        assert_eq!(bias.dims(), [1, weights.rows()]);
        let (halves, dims) = (
            &Halves::new(self, rows, weights),
            [rows.rows(), weights.rows()],
        );
        self.drawn(dims, 16, move |panel, first_row, masks| {
            let units = Units::new(bias, panel, 1.0);
            with_simd!(self.isa(), |simd| {
                for (row, mask) in (first_row..).zip(masks) {
                    *mask = units.draw(simd, &halves.sum(panel, row), noise, row);
                }
            });
        })
    }
}

/// What the two halves of the weights' panels each add to `rows · weightsᵀ`, side by side.
///
/// They are summed apart whatever the thread count, so that each of two threads reads only the
/// half of the weights that it also updates.
struct Halves {
    sums: Matrix,
    /// The panels of the result.
    panels: usize,
}

impl Halves {
    fn new(cpu: Cpu, rows: &Matrix, weights: &Matrix) -> Self {
        assert_eq!(rows.columns(), weights.columns());
        let (pattern, panels) = (rows.pattern(cpu), weights.rows().div_ceil(WIDTH));
        let mut sums = Matrix::stale([rows.rows(), 2 * panels * WIDTH]);
        let bounds = [0, weights.panels().div_ceil(2), weights.panels()];
        let work = (weights.line_count() / 8) * (rows.rows() + 8);
        cpu.for_each_share(&mut sums.blocks(HEIGHT), work, move |blocks| {
            let mut turned = Buffer::stale(WIDTH);
            let turned = &mut turned.as_chunks_mut().0[0];
            with_simd!(cpu.isa(), |simd| {
                for block in blocks {
                    let (half, panel) = (block.panel / panels, block.panel % panels);
                    block.lines.fill(Line::ZERO);
                    for inner in bounds[half]..bounds[half + 1] {
                        let next = match inner + 1 < bounds[half + 1] {
                            true => weights.tile(inner + 1, panel),
                            false => weights.tile(bounds[half], (panel + 1) % panels),
                        };
                        transpose::tile(simd, weights.tile(inner, panel), next, turned);
                        let tile = &turned[..weights.width(inner)];
                        add_tile(simd, block, rows, pattern, inner, tile);
                    }
                }
            });
        });
        Self { sums, panels }
    }

    #[inline(always)]
    fn sum(&self, panel: usize, row: usize) -> Line {
        let mut sum = self.sums.panel(panel)[row];
        sum.add_scaled(&self.sums.panel(self.panels + panel)[row], 1.0);
        sum
    }
}
