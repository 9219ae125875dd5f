//! A low-rank gradient as one product `leftᵀ · right`, so that each parameter is visited once.

use crate::isa::{Target, with_simd};
use crate::line::{Line, WIDTH};
use crate::pattern::transpose_bits;
use crate::tile::{self, ByColumn, Ones};
use crate::{Cpu, Matrix};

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

/// The terms, one above the other.
pub(crate) struct Factors {
    /// `None` if it is all zeros and ones, so that `nonzeros` says everything.
    left: Option<Matrix>,
    right: Matrix,
    /// For each tile of `left` and each of its columns, the rows that are not zero.
    nonzeros: Vec<[u64; WIDTH]>,
}

impl Factors {
    pub(crate) fn stack(cpu: Cpu, dims: [usize; 2], terms: &[Outer<'_>], scale: f32) -> Self {
        let [rows, columns] = dims;
        for Outer { left, right, .. } in terms {
            assert_eq!(left.columns(), rows);
            assert_eq!(right.dims(), [left.rows(), columns]);
        }
        let rank = terms.iter().map(|term| term.left.rows()).sum();
        let lefts = terms.iter().map(|term| (term.left, 1.0));
        let rights = terms.iter().map(|term| (term.right, scale * term.scale));
        let binary = terms.iter().all(|term| term.left.pattern(cpu).binary);
        Self {
            left: (!binary).then(|| stack(cpu, [rank, rows], lefts)),
            right: stack(cpu, [rank, columns], rights),
            nonzeros: column_masks(cpu, [rank, rows], terms),
        }
    }

    pub(crate) fn work(&self) -> usize {
        8 * self.nonzeros.len() * self.right.rows().min(WIDTH) * self.right.panels()
    }

    /// Adds up to 64 of the product's rows from `first_row` on, in one panel, to `out`.
    #[inline(always)]
    pub(crate) fn accumulate<S: Target>(
        &self,
        simd: S,
        panel: usize,
        first_row: usize,
        out: &mut [Line],
    ) {
        let (left_panel, tiles) = (first_row / WIDTH, self.right.rows().div_ceil(WIDTH));
        for index in 0..tiles {
            let nonzeros = &self.nonzeros[left_panel * tiles + index];
            let tile = self.right.tile(panel, index);
            match &self.left {
                Some(left) => {
                    let coefficients = ByColumn(left.tile(left_panel, index));
                    tile::accumulate(simd, out, coefficients, nonzeros, tile);
                }
                None => tile::sparse(simd, out, 0, Ones, nonzeros, tile),
            }
        }
    }
}

fn column_masks(cpu: Cpu, [rank, columns]: [usize; 2], terms: &[Outer<'_>]) -> Vec<[u64; WIDTH]> {
    let tiles = rank.div_ceil(WIDTH);
    let mut nonzeros = vec![[0; WIDTH]; columns.div_ceil(WIDTH) * tiles];
    for (panel, tiles) in nonzeros.chunks_mut(tiles.max(1)).enumerate() {
        let mut rest = tiles.as_flattened_mut();
        for Outer { left, .. } in terms {
            let masks = &left.pattern(cpu).masks[panel * left.rows()..][..left.rows()];
            rest[..masks.len()].copy_from_slice(masks);
            rest = &mut rest[masks.len()..];
        }
    }
    with_simd!(cpu.isa(), |_simd| {
        for tile in &mut nonzeros {
            transpose_bits(tile);
        }
    });
    nonzeros
}

/// Scaled matrices, one above the other.
fn stack<'a>(
    cpu: Cpu,
    dims: [usize; 2],
    sources: impl Iterator<Item = (&'a Matrix, f32)> + Clone + Sync,
) -> Matrix {
    let mut stacked = Matrix::stale(dims);
    let work = 4 * stacked.line_count();
    cpu.for_each(&mut stacked.blocks(dims[0].max(1)), work, |block| {
        with_simd!(cpu.isa(), |_simd| {
            let mut lines = block.lines.iter_mut();
            for (source, scale) in sources.clone() {
                for (from, to) in source.panel(block.panel).iter().zip(&mut lines) {
                    for (to, from) in to.0.iter_mut().zip(from.0) {
                        *to = scale * from;
                    }
                }
            }
        });
    });
    stacked
}
