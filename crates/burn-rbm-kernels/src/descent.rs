//! A gradient step that never forms the whole gradient.

use crate::buffer::Buffer;
use crate::isa::{Target, with_simd};
use crate::line::{Line, WIDTH};
use crate::matrix::Block;
use crate::tile::{self, ByColumn};
use crate::{Cpu, Matrix};

/// Decay and momentum shrink unused values without end. They are set to zero below this size,
/// before they become denormal and slow.
const NEGLIGIBLE: f32 = 1e-30;

/// One term of a low-rank gradient: `scale · leftᵀ · right`. Zeros in `left` cost nothing.
#[derive(Clone, Copy, Debug)]
pub struct Outer<'a> {
    /// A row an example, a column for each row of the gradient.
    pub left: &'a Matrix,
    /// A row an example, a column for each column of the gradient.
    pub right: &'a Matrix,
    /// The factor.
    pub scale: f32,
}

/// One step of gradient descent on parameters `θ`:
/// `g = Σ terms + dense + decay·θ`, then `v = momentum·v + g`, then `θ −= rate·v`.
#[derive(Debug)]
pub struct Descent<'a> {
    /// The low-rank part of the gradient.
    pub terms: &'a [Outer<'a>],
    /// The rest of the gradient.
    pub dense: Option<&'a Matrix>,
    /// The strength of weight decay.
    pub decay: f32,
    /// The momentum and the velocity `v`. Without them `v = g`.
    pub momentum: Option<(f32, &'a mut Matrix)>,
    /// The learning rate.
    pub rate: f32,
}

impl Cpu {
    /// Applies a step to `parameters` in place.
    pub fn descend(self, parameters: &mut Matrix, step: Descent<'_>) {
        let Descent {
            terms,
            dense,
            decay,
            momentum,
            rate,
        } = step;
        let dims = parameters.dims();
        assert!(dense.is_none_or(|dense| dense.dims() == dims));
        if dense.is_none() && momentum.is_none() && decay == 0.0 {
            return self.add_terms(parameters, terms, -rate);
        }

        let factors = Factors::stack(self, dims, terms, 1.0);
        let work = factors.work() + 2 * parameters.line_count();
        let (momentum, velocity) = momentum.unzip();
        assert!(
            velocity
                .as_ref()
                .is_none_or(|velocity| velocity.dims() == dims)
        );
        let mut velocities = velocity
            .into_iter()
            .flat_map(|velocity| velocity.blocks(WIDTH));
        let blocks = parameters.blocks(WIDTH).into_iter();
        let mut tasks: Vec<_> = blocks.map(|block| (block, velocities.next())).collect();
        self.for_each(&mut tasks, work, |(block, velocity)| {
            with_simd!(self.isa(), |simd| {
                let mut scratch = Buffer::stale(WIDTH);
                let gradient = &mut scratch[..block.lines.len()];
                for (gradient, line) in gradient.iter_mut().zip(&*block.lines) {
                    *gradient = Line::ZERO;
                    gradient.add_scaled(line, decay);
                }
                if let Some(dense) = dense {
                    let dense = &dense.panel(block.panel)[block.rows()];
                    for (gradient, dense) in gradient.iter_mut().zip(dense) {
                        gradient.add_scaled(dense, 1.0);
                    }
                }
                factors.accumulate(simd, block.panel, block.first_row, gradient);
                let mut direction = &*gradient;
                if let (Some(momentum), Some(velocity)) = (momentum, velocity) {
                    blend(velocity.lines, momentum, gradient, 1.0);
                    direction = velocity.lines;
                }
                blend(block.lines, 1.0, direction, -rate);
            });
        });
    }

    /// `matrix += scale · Σ terms`, touching only the rows where some `left` is not zero.
    pub fn add_terms(self, matrix: &mut Matrix, terms: &[Outer<'_>], scale: f32) {
        let factors = Factors::stack(self, matrix.dims(), terms, scale);
        self.for_each(&mut matrix.blocks(WIDTH), factors.work(), |block| {
            with_simd!(self.isa(), |simd| {
                factors.accumulate(simd, block.panel, block.first_row, block.lines);
            });
        });
    }
}

/// `lines = keep·lines + scale·others`.
#[inline(always)]
fn blend(lines: &mut [Line], keep: f32, others: &[Line], scale: f32) {
    for (line, other) in lines.iter_mut().zip(others) {
        for (value, other) in line.0.iter_mut().zip(other.0) {
            let sum = keep * *value + scale * other;
            *value = if sum.abs() < NEGLIGIBLE { 0.0 } else { sum };
        }
    }
}

/// All the terms as one product `leftᵀ · right`, so that each parameter is visited once.
struct Factors {
    left: Matrix,
    right: Matrix,
    /// For each tile of `left` and each of its columns, the rows that are not zero.
    nonzeros: Vec<[u64; WIDTH]>,
}

impl Factors {
    fn stack(cpu: Cpu, [rows, columns]: [usize; 2], terms: &[Outer<'_>], scale: f32) -> Self {
        for Outer { left, right, .. } in terms {
            assert_eq!(
                [left.columns(), right.dims()[0], right.columns()],
                [rows, left.rows(), columns]
            );
        }
        let rank = terms.iter().map(|term| term.left.rows()).sum();
        let mut left = Matrix::stale([rank, rows]);
        let mut right = Matrix::stale([rank, columns]);
        let mut nonzeros = vec![[0; WIDTH]; left.panels() * rank.div_ceil(WIDTH)];

        let work = 4 * left.line_count();
        let mut tasks: Vec<_> = left.blocks(WIDTH).into_iter().zip(&mut nonzeros).collect();
        cpu.for_each(&mut tasks, work, |(block, nonzeros)| {
            with_simd!(cpu.isa(), |_simd| {
                gather(block, terms.iter().map(|term| (term.left, 1.0)));
                for (row, line) in block.lines.iter().enumerate() {
                    for (mask, value) in nonzeros.iter_mut().zip(line.0) {
                        *mask |= if value == 0.0 { 0 } else { 1 << row };
                    }
                }
            });
        });
        let work = 4 * right.line_count();
        cpu.for_each(&mut right.blocks(WIDTH), work, |block| {
            with_simd!(cpu.isa(), |_simd| {
                gather(
                    block,
                    terms.iter().map(|term| (term.right, scale * term.scale)),
                );
            });
        });
        Self {
            left,
            right,
            nonzeros,
        }
    }

    fn work(&self) -> usize {
        8 * self.left.line_count() * self.right.panels()
    }

    /// Adds the product's rows from `first_row` on, in one panel, to `out`.
    #[inline(always)]
    fn accumulate<S: Target>(&self, simd: S, panel: usize, first_row: usize, out: &mut [Line]) {
        let (left_panel, tiles) = (first_row / WIDTH, self.left.rows().div_ceil(WIDTH));
        for index in 0..tiles {
            let coefficients = ByColumn(self.left.tile(left_panel, index));
            let nonzeros = &self.nonzeros[left_panel * tiles + index];
            tile::accumulate(
                simd,
                out,
                coefficients,
                nonzeros,
                self.right.tile(panel, index),
            );
        }
    }
}

/// Fills a block from scaled matrices that stand one above the other.
#[inline(always)]
fn gather<'a>(block: &mut Block<'_>, sources: impl Iterator<Item = (&'a Matrix, f32)>) {
    let (mut skip, mut lines) = (block.first_row, block.lines.iter_mut());
    for (source, scale) in sources {
        let source = source.panel(block.panel);
        for (from, to) in source.iter().skip(skip).zip(&mut lines) {
            for (to, from) in to.0.iter_mut().zip(from.0) {
                *to = scale * from;
            }
        }
        skip = skip.saturating_sub(source.len());
    }
}
