//! Products with rows that are so sparse that only their nonzeros may cost anything.
//!
//! Each line of the weights is then used about once, and comes from main memory. A list of the nonzeros
//! says which to ask for ahead of need.

use std::ops::Range;

use crate::isa::with_simd;
use crate::line::{Line, WIDTH, count, ones};
use crate::matrix::{Block, Nonzero};
use crate::target::Target;
use crate::{Cpu, Matrix};

/// A matrix has a list if there are at least this many lines to each nonzero.
const LINES_TO_A_NONZERO: usize = 4;

/// The nonzeros that are on their way from memory at any time.
const AHEAD: usize = 6;

impl Matrix {
    /// Its nonzeros, panel by panel, if they are so few.
    pub(crate) fn scattered(&self, cpu: Cpu) -> Option<&[Nonzero]> {
        let pattern = self.pattern(cpu);
        let list = || {
            let total = with_simd!(cpu.isa(), |_simd| count(pattern.masks.iter().copied()));
            (total * LINES_TO_A_NONZERO <= pattern.masks.len()).then(|| {
                let mut nonzeros = Vec::with_capacity(total);
                for (panel, masks) in pattern.masks.chunks(self.rows().max(1)).enumerate() {
                    for (row, &mask) in masks.iter().enumerate() {
                        for column in ones(mask).map(|place| panel * WIDTH + place) {
                            let value = if pattern.binary {
                                1.0
                            } else {
                                self.get(row, column)
                            };
                            nonzeros.push(Nonzero { row, column, value });
                        }
                    }
                }
                nonzeros
            })
        };
        pattern.nonzeros.get_or_init(list).as_deref()
    }
}

/// Adds to a block its share of `rows · weights`, given the rows' `nonzeros` and a panel of the `weights`.
#[inline(always)]
pub(crate) fn add_product<S: Target>(
    simd: S,
    block: &mut Block<'_>,
    nonzeros: &[Nonzero],
    weights: &[Line],
) {
    let rows = block.rows();
    for (index, nonzero) in nonzeros.iter().enumerate() {
        if let Some(later) = nonzeros
            .get(index + AHEAD)
            .filter(|later| rows.contains(&later.row))
        {
            simd.prefetch(&weights[later.column]);
        }
        if rows.contains(&nonzero.row) {
            block.lines[nonzero.row - rows.start]
                .add_scaled(&weights[nonzero.column], nonzero.value);
        }
    }
}

/// Adds to `out` these `rows` of `scale · leftᵀ · right`, given the `nonzeros` of `left` and a panel of
/// `right`. The rows start and end with panels of `left`.
#[inline(always)]
pub(crate) fn add_outer<S: Target>(
    simd: S,
    out: &mut [Line],
    rows: Range<usize>,
    nonzeros: &[Nonzero],
    right: &[Line],
    scale: f32,
) {
    let [first, end] =
        [rows.start, rows.end].map(|row| nonzeros.partition_point(|nonzero| nonzero.column < row));
    let nonzeros = &nonzeros[first..end];
    for (index, nonzero) in nonzeros.iter().enumerate() {
        if let Some(later) = nonzeros.get(index + AHEAD) {
            simd.prefetch(&out[later.column - rows.start]);
        }
        out[nonzero.column - rows.start].add_scaled(&right[nonzero.row], scale * nonzero.value);
    }
}
