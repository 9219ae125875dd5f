//! Products and sums of a matrix with its own transpose.

use crate::isa::with_simd;
use crate::line::{Line, WIDTH};
use crate::tile::{self, ByColumn};
use crate::{Cpu, Matrix};

impl Cpu {
    /// `matrixᵀ`.
    pub fn transposed(self, matrix: &Matrix) -> Matrix {
        let mut out = Matrix::stale([matrix.columns(), matrix.rows()]);
        self.for_each(&mut out.blocks(WIDTH), 4 * matrix.line_count(), |block| {
            let mut turned = [Line::ZERO; WIDTH];
            let tile = matrix.tile(block.first_row / WIDTH, block.panel);
            with_simd!(self.isa(), |simd| crate::target::transpose_tile(
                simd,
                tile,
                &[],
                &mut turned
            ));
            block.lines.copy_from_slice(&turned[..block.lines.len()]);
        });
        out
    }

    /// `matrixᵀ · matrix − I`. The tiles below the diagonal are copies of those above.
    pub fn gram_excess(self, matrix: &Matrix) -> Matrix {
        let mut out = Matrix::stale([matrix.columns(); 2]);
        let (mut upper, mut lower): (Vec<_>, Vec<_>) = (out.blocks(WIDTH).into_iter())
            .partition(|block| block.first_row / WIDTH <= block.panel);
        let work = upper.len() * WIDTH * matrix.rows();
        self.for_each(&mut upper, work, |block| {
            block.lines.fill(Line::ZERO);
            with_simd!(self.isa(), |simd| {
                for index in 0..matrix.rows().div_ceil(WIDTH) {
                    let left = ByColumn(matrix.tile(block.first_row / WIDTH, index));
                    let tile = matrix.tile(block.panel, index);
                    let all = [u64::MAX >> (WIDTH - tile.len()); WIDTH];
                    tile::accumulate(simd, block.lines, left, &all, tile);
                }
            });
            if block.first_row / WIDTH == block.panel {
                for (index, line) in block.lines.iter_mut().enumerate() {
                    line.0[index] -= 1.0;
                }
            }
        });
        let work = 4 * WIDTH * lower.len();
        self.for_each(&mut lower, work, |block| {
            let (mut turned, panel) = ([Line::ZERO; WIDTH], block.first_row / WIDTH);
            let mirror = &upper[panel * (panel + 1) / 2 + block.panel];
            with_simd!(self.isa(), |simd| crate::target::transpose_tile(
                simd,
                mirror.lines,
                &[],
                &mut turned
            ));
            block.lines.copy_from_slice(&turned[..block.lines.len()]);
        });
        out
    }
}
