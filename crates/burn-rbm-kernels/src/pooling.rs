//! Blocks of consecutive rows that are pooled, each column by itself.

use std::iter::zip;

use crate::elementary::exp;
use crate::isa::with_simd;
use crate::layers::flushed;
use crate::line::{Line, WIDTH};
use crate::{Cpu, Matrix, Noise};

/// What stands for a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pooling {
    /// Its largest value. A slope goes back to the first row that has it.
    Max,
    /// The sum of its values. A slope goes back to every row, times that row's value.
    Sum,
}

impl Cpu {
    /// The softmax of `inputs + bias` within each `block` of rows, beside one more state whose input is 0.
    pub fn block_probs(self, mut inputs: Matrix, bias: &Matrix, block: usize) -> Matrix {
        assert!(inputs.rows().is_multiple_of(block) && bias.dims() == [1, inputs.columns()]);
        let work = 8 * inputs.line_count();
        self.for_each(&mut inputs.blocks(WIDTH * block), work, |task| {
            let (bias, width) = (bias.line(task.panel, 0), bias.width(task.panel));
            with_simd!(self.isa(), |simd| {
                let present = Line::from_fn(|unit| if unit < width { 1.0 } else { 0.0 });
                for lines in task.lines.chunks_exact_mut(block) {
                    let off = Line::from_fn(|unit| -bias.0[unit]);
                    let top = highest(off, lines);
                    let mut sum = exp(simd, Line::from_fn(|unit| off.0[unit] - top.0[unit]));
                    for line in lines.iter_mut() {
                        line.add_scaled(&top, -1.0);
                        *line = exp(simd, *line);
                        sum.add_scaled(line, 1.0);
                    }
                    let factors = Line::from_fn(|unit| present.0[unit] / sum.0[unit]);
                    for line in lines {
                        zip(&mut line.0, factors.0).for_each(|(value, factor)| *value *= factor);
                    }
                }
            });
        });
        inputs
    }

    /// Turns on at most one row of each `block`. The `noise` has a row for each block.
    pub fn block_draw(self, probs: &Matrix, block: usize, noise: Noise) -> Matrix {
        assert!(probs.rows().is_multiple_of(block));
        let mut masks = vec![0; probs.line_count()];
        let mut tasks = Vec::new();
        for (panel, masks) in masks.chunks_mut(probs.rows()).enumerate() {
            let runs = masks.chunks_mut(WIDTH * block).enumerate();
            tasks.extend(runs.map(|(run, masks)| (panel, run * WIDTH, masks)));
        }
        self.for_each(
            &mut tasks,
            4 * probs.line_count(),
            |(panel, first, masks)| {
                let lines = probs.panel(*panel)[*first * block..].chunks_exact(block);
                with_simd!(self.isa(), |simd| {
                    for (index, (lines, masks)) in zip(lines, masks.chunks_mut(block)).enumerate() {
                        let uniforms = noise.row(*first + index).line(simd, *panel);
                        let (mut sum, mut before) = (Line::ZERO, 0);
                        for (line, mask) in zip(lines, masks) {
                            sum.add_scaled(line, 1.0);
                            let reached = uniforms.below(simd, &sum);
                            (*mask, before) = (reached & !before, reached);
                        }
                    }
                });
            },
        );
        Matrix::from_bits(masks, probs.dims())
    }

    /// A row for each `block` of rows.
    pub fn pool(self, maps: &Matrix, block: usize, pooling: Pooling) -> Matrix {
        assert!(maps.rows().is_multiple_of(block));
        let mut pooled = Matrix::stale([maps.rows() / block, maps.columns()]);
        self.for_each(&mut pooled.blocks(WIDTH), maps.line_count(), |task| {
            let blocks = maps.panel(task.panel)[task.first_row * block..].chunks_exact(block);
            with_simd!(self.isa(), |_simd| {
                for (out, lines) in zip(&mut *task.lines, blocks) {
                    *out = match pooling {
                        Pooling::Max => highest(lines[0], lines),
                        Pooling::Sum => Line::sum(lines),
                    };
                }
            });
        });
        pooled
    }

    /// From the `slopes` at the [pooled](Self::pool) `maps` to a slope for each of their rows.
    pub fn unpool(self, slopes: &Matrix, mut maps: Matrix, pooling: Pooling) -> Matrix {
        let block = maps.rows() / slopes.rows();
        assert_eq!(maps.dims(), [slopes.rows() * block, slopes.columns()]);
        let work = 2 * maps.line_count();
        self.for_each(&mut maps.blocks(WIDTH * block), work, |task| {
            let slopes = &slopes.panel(task.panel)[task.first_row / block..];
            with_simd!(self.isa(), |_simd| {
                for (lines, slopes) in zip(task.lines.chunks_exact_mut(block), slopes) {
                    match pooling {
                        Pooling::Max => give_to_the_highest(*slopes, lines),
                        Pooling::Sum => {
                            for line in lines {
                                *line =
                                    Line::from_fn(|unit| flushed(line.0[unit] * slopes.0[unit]));
                            }
                        }
                    }
                }
            });
        });
        maps
    }
}

#[inline(always)]
fn highest(mut top: Line, lines: &[Line]) -> Line {
    for line in lines {
        for (top, value) in zip(&mut top.0, line.0) {
            *top = if value > *top { value } else { *top };
        }
    }
    top
}

#[inline(always)]
fn give_to_the_highest(mut slopes: Line, lines: &mut [Line]) {
    let top = highest(lines[0], lines);
    for line in lines {
        for (value, (slope, top)) in zip(&mut line.0, zip(&mut slopes.0, top.0)) {
            *value = if *value == top { *slope } else { 0.0 };
            *slope -= *value;
        }
    }
}
