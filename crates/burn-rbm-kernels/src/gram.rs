//! Products and sums of a matrix with its own transpose.

use std::iter::zip;

use crate::isa::with_simd;
use crate::line::{Line, WIDTH, low_bits};
use crate::matrix::Block;
use crate::target::transpose_tile;
use crate::tile::{self, ByColumn, Tile};
use crate::{Cpu, Matrix};

impl Cpu {
    /// `matrixᵀ`.
    pub fn transposed(self, matrix: &Matrix) -> Matrix {
        let mut out = Matrix::stale([matrix.columns(), matrix.rows()]);
        self.for_each(&mut out.blocks(WIDTH), 4 * matrix.line_count(), |block| {
            let tile = matrix.tile(block.first_row / WIDTH, block.panel);
            self.write_transposed(tile.lines, block.lines);
        });
        out
    }

    /// `matrixᵀ · matrix − I`. The tiles above the diagonal are copies of those below.
    pub fn gram_excess(self, matrix: &Matrix) -> Matrix {
        let mut out = Matrix::stale([matrix.columns(); 2]);
        let (mut lower, mut upper): (Vec<_>, Vec<_>) = (out.blocks(WIDTH).into_iter())
            .partition(|block| block.first_row / WIDTH >= block.panel);
        // In this order, any run of them has its share of the cheaper ones.
        lower.sort_by_key(|block| block.first_row);
        let work = lower.len() * WIDTH * matrix.rows();
        self.for_each(&mut lower, work, |block| self.write_gram(matrix, block));
        let work = 4 * WIDTH * upper.len();
        self.for_each(&mut upper, work, |block| {
            let mirror = &lower[block.panel * (block.panel + 1) / 2 + block.first_row / WIDTH];
            self.write_transposed(mirror.lines, block.lines);
        });
        out
    }

    /// A tile of [`gram_excess`](Self::gram_excess).
    fn write_gram(self, matrix: &Matrix, block: &mut Block<'_>) {
        /// The first rows of a tile on the diagonal. The dense kernel takes six at a time.
        const TOP: usize = 30;
        let panel = block.first_row / WIDTH;
        let is_diagonal = panel == block.panel;
        block.lines.fill(Line::ZERO);
        with_simd!(self.isa(), |simd| {
            for index in 0..matrix.rows().div_ceil(WIDTH) {
                let tile = matrix.tile(block.panel, index);
                let all = [low_bits(tile.lines.len()); WIDTH];
                let top = if is_diagonal { TOP } else { 0 }.min(block.lines.len());
                let (above, below) = block.lines.split_at_mut(top);
                for (first, lines, width) in [(0, above, top), (top, below, tile.width)] {
                    let left = ByColumn(matrix.tile(panel, index).lines, first);
                    tile::accumulate(simd, lines, left, &all, Tile { width, ..tile });
                }
            }
        });
        if is_diagonal {
            let mut turned = [Line::ZERO; WIDTH];
            self.write_transposed(block.lines, &mut turned);
            for (row, (line, mirror)) in zip(&mut *block.lines, &turned).enumerate() {
                line.0[row..].copy_from_slice(&mirror.0[row..]);
                line.0[row] -= 1.0;
            }
        }
    }

    /// Writes as much of the transpose of a tile as `out` holds.
    fn write_transposed(self, tile: &[Line], out: &mut [Line]) {
        match out.first_chunk_mut() {
            Some(out) => with_simd!(self.isa(), |simd| transpose_tile(simd, tile, &[], out)),
            None => {
                let mut turned = [Line::ZERO; WIDTH];
                self.write_transposed(tile, &mut turned);
                out.copy_from_slice(&turned[..out.len()]);
            }
        }
    }
}
