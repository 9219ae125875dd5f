//! Products with the transposed weights, which are transposed a tile at a time.
//!
//! So no second copy of the weights has to be updated at each step.

use std::ops::Range;

use crate::activation::Units;
use crate::buffer::Buffer;
use crate::isa::with_simd;
use crate::line::{Line, WIDTH};
use crate::matrix::Pattern;
use crate::matrix::{Block, HEIGHT};
use crate::target::transpose_tile;
use crate::tile::Tile;
use crate::up::add_tile;
use crate::{Cpu, Matrix, Noise};

/// With more rows, handing sums from thread to thread costs more than sharing the weights does.
const FEW_ROWS: usize = 200;

/// Larger weights (8 MB) do not stay in the threads' own caches, however they are shared.
const MOST_CACHED_LINES: usize = 1 << 15;

impl Cpu {
    /// `rows · weightsᵀ`, skipping the zeros of `rows`.
    pub fn product_transposed(self, rows: &Matrix, weights: &Matrix) -> Matrix {
        let product = Product::new(self, rows, weights);
        let (halves, mut out) = (product.halves(), Matrix::stale(product.dims()));
        let work = if halves.is_some() {
            4 * out.line_count()
        } else {
            product.work()
        };
        self.for_each(&mut out.blocks(HEIGHT), work, |block| {
            product.finish(halves.as_ref(), block);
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
        let product = Product::new(self, rows, weights);
        let halves = product.halves();
        let halves = halves.as_ref();
        self.drawn(product.dims(), 16, move |panel, first_row, masks| {
            let (units, lines) = (
                Units::new(bias, panel, 1.0),
                &mut *Buffer::stale(masks.len()),
            );
            product.finish(
                halves,
                &mut Block {
                    panel,
                    first_row,
                    lines,
                },
            );
            with_simd!(self.isa(), |simd| {
                units.draw(simd, lines, noise, first_row, masks);
            });
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Product<'a> {
    cpu: Cpu,
    rows: &'a Matrix,
    pattern: &'a Pattern,
    weights: &'a Matrix,
}

impl<'a> Product<'a> {
    pub(crate) fn new(cpu: Cpu, rows: &'a Matrix, weights: &'a Matrix) -> Self {
        assert_eq!(rows.columns(), weights.columns());
        Self {
            cpu,
            rows,
            pattern: rows.pattern(cpu),
            weights,
        }
    }

    pub(crate) fn dims(self) -> [usize; 2] {
        [self.rows.rows(), self.weights.rows()]
    }

    /// The panels of the result.
    fn panels(self) -> usize {
        self.weights.rows().div_ceil(WIDTH)
    }

    fn work(self) -> usize {
        (self.weights.line_count() / 8) * (self.rows.rows() + 8)
    }

    /// What the two halves of the weights' panels each add, side by side, if the product is small.
    ///
    /// They are summed apart whatever the thread count, so that each of two threads reads only the
    /// half of the weights that it also updates.
    fn halves(self) -> Option<Matrix> {
        let (inner, panels) = (self.weights.panels(), self.panels());
        let is_small =
            self.rows.rows() < FEW_ROWS && self.weights.line_count() <= MOST_CACHED_LINES;
        if inner < 2 || !is_small {
            return None;
        }
        let mut sums = Matrix::stale([self.rows.rows(), 2 * panels * WIDTH]);
        let bounds = [0, inner.div_ceil(2), inner];
        self.cpu
            .for_each(&mut sums.blocks(HEIGHT), self.work(), move |block| {
                let (half, panel) = (block.panel / panels, block.panel % panels);
                self.write(panel, bounds[half]..bounds[half + 1], block);
            });
        Some(sums)
    }

    /// Writes a block of the result, from the [`halves`](Self::halves) if there are any.
    fn finish(self, halves: Option<&Matrix>, block: &mut Block<'_>) {
        let Some(halves) = halves else {
            return self.write_whole(block);
        };
        let [first, second] =
            [0, self.panels()].map(|start| &halves.panel(start + block.panel)[block.rows()]);
        with_simd!(self.cpu.isa(), |_simd| {
            for (line, (first, second)) in block.lines.iter_mut().zip(first.iter().zip(second)) {
                let mut sum = *first;
                sum.add_scaled(second, 1.0);
                *line = sum;
            }
        });
    }

    /// Writes a block of the result in one go.
    pub(crate) fn write_whole(self, block: &mut Block<'_>) {
        self.write(block.panel, 0..self.weights.panels(), block);
    }

    /// Writes what these `inner` panels of the weights add to a `panel` of the result.
    fn write(self, panel: usize, inner: Range<usize>, block: &mut Block<'_>) {
        let (weights, mut turned) = (self.weights, Buffer::stale(WIDTH));
        let turned = &mut turned.as_chunks_mut().0[0];
        with_simd!(self.cpu.isa(), |simd| {
            block.lines.fill(Line::ZERO);
            for index in inner.clone() {
                let next = match index + 1 < inner.end {
                    true => weights.tile(index + 1, panel),
                    false => weights.tile(inner.start, (panel + 1) % self.panels()),
                };
                let own = weights.tile(index, panel).lines;
                transpose_tile(simd, own, next.lines, turned);
                let tile = Tile {
                    lines: &turned[..weights.width(index)],
                    width: own.len(),
                };
                add_tile(simd, block, self.rows, self.pattern, index, tile);
            }
        });
    }
}
