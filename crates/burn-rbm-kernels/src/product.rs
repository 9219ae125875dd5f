//! Products with the weights, in both directions.

use crate::buffer::Buffer;
use crate::isa::{Target, with_simd};
use crate::line::{Line, WIDTH};
use crate::matrix::Block;
use crate::pattern::Pattern;
use crate::tile::{self, ByRow, Ones};
use crate::{Cpu, Matrix, transpose};

/// Output rows in a task: few enough to stay in cache, many enough to pay for a transpose.
const HEIGHT: usize = 256;

impl Cpu {
    /// `rows · weights`, skipping the zeros of `rows`.
    pub fn product(self, rows: &Matrix, weights: &Matrix) -> Matrix {
        assert_eq!(rows.columns(), weights.rows());
        let pattern = rows.pattern(self);
        let mut out = Matrix::stale([rows.rows(), weights.columns()]);
        let work = 8 * rows.line_count() * weights.panels();
        self.for_each(&mut out.blocks(HEIGHT), work, |block| {
            with_simd!(self.isa(), |simd| {
                block.lines.fill(Line::ZERO);
                for inner in 0..rows.panels() {
                    let tile = weights.tile(block.panel, inner);
                    add_tile(simd, block, rows, pattern, inner, tile);
                }
            });
        });
        out
    }

    /// `rows · weightsᵀ`, skipping the zeros of `rows`.
    pub fn product_transposed(self, rows: &Matrix, weights: &Matrix) -> Matrix {
        assert_eq!(rows.columns(), weights.columns());
        let pattern = rows.pattern(self);
        // The two halves of the weights' panels are summed apart, whatever the thread count, so
        // that each of two threads reads only the half that it also updates.
        let middle = weights.panels().div_ceil(2);
        let dims = [rows.rows(), weights.rows()];
        let mut first = Matrix::stale(dims);
        let mut second = (middle < weights.panels()).then(|| Matrix::stale(dims));
        let mut tasks = Vec::new();
        let halves = [0..middle, middle..weights.panels()];
        for (out, half) in [Some(&mut first), second.as_mut()]
            .into_iter()
            .flatten()
            .zip(halves)
        {
            tasks.extend(
                out.blocks(HEIGHT)
                    .into_iter()
                    .map(|block| (block, half.clone())),
            );
        }
        let work = (weights.line_count() / 8) * (rows.rows() + 8);
        self.for_each(&mut tasks, work, |(block, half)| {
            with_simd!(self.isa(), |simd| {
                block.lines.fill(Line::ZERO);
                let mut turned = Buffer::stale(WIDTH);
                let turned = &mut turned.as_chunks_mut().0[0];
                for inner in half.clone() {
                    transpose::tile(simd, weights.tile(inner, block.panel), turned);
                    let tile = &turned[..weights.width(inner)];
                    add_tile(simd, block, rows, pattern, inner, tile);
                }
            });
        });
        match second {
            Some(second) => self.add_scaled(first, &second, 1.0),
            None => first,
        }
    }
}

/// Adds to a block what panel `inner` of `rows` contributes, given the `tile` that it multiplies.
#[inline(always)]
fn add_tile<S: Target>(
    simd: S,
    block: &mut Block<'_>,
    rows: &Matrix,
    pattern: &Pattern,
    inner: usize,
    tile: &[Line],
) {
    let nonzeros = &pattern.masks[inner * rows.rows() + block.first_row..];
    if pattern.binary {
        tile::sparse(simd, block.lines, 0, Ones, nonzeros, tile);
    } else {
        let coefficients = ByRow(&rows.panel(inner)[block.rows()]);
        tile::accumulate(simd, block.lines, coefficients, nonzeros, tile);
    }
}
