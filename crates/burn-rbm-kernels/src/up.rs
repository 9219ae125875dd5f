//! Products with the weights, alone or with the activation that follows them.

use crate::activation::{Units, states};
use crate::isa::with_simd;
use crate::line::Line;
use crate::matrix::Pattern;
use crate::matrix::{Block, HEIGHT, runs};
use crate::pattern::count;
use crate::target::Target;
use crate::tile::{self, ByRow, Signs};
use crate::{Cpu, Matrix, Noise};

/// Longer runs of lines are found by the hardware's own prefetching.
const PREFETCHED: usize = 16;

/// Some rows, and their product with the weights.
///
/// A product for rows that are much like these starts from it. If both are zeros and ones, only
/// the bits that differ then cost anything.
#[derive(Clone, Copy, Debug)]
pub struct Known<'a> {
    /// The left factor.
    pub rows: &'a Matrix,
    /// The result.
    pub product: &'a Matrix,
}

impl Cpu {
    /// `rows · weights`, skipping the zeros of `rows`.
    pub fn product(self, rows: &Matrix, weights: &Matrix) -> Matrix {
        let product = Product::new(self, rows, weights, None);
        let mut out = Matrix::stale(product.dims());
        self.for_each(&mut out.blocks(HEIGHT), product.work(), move |block| {
            product.write(block);
        });
        out
    }

    /// `σ(rows · weights + bias)`.
    pub fn product_logistic(
        self,
        rows: &Matrix,
        weights: &Matrix,
        bias: &Matrix,
        known: Option<Known<'_>>,
    ) -> Matrix {
        assert_eq!(bias.dims(), [1, weights.columns()]);
        let product = Product::new(self, rows, weights, known);
        let mut probs = Matrix::stale(product.dims());
        let mut tasks = probs.summed_blocks(HEIGHT);
        self.for_each(&mut tasks, product.work(), move |(block, sum)| {
            let units = Units::new(bias, block.panel, 1.0);
            product.write(block);
            with_simd!(self.isa(), |simd| {
                for line in block.lines.iter_mut() {
                    *line = units.probs(simd, line);
                }
                **sum = Line::sum(block.lines);
            });
        });
        probs
    }

    /// `rows · weights`, `σ` of that plus `bias`, and a draw from those probabilities.
    pub fn product_logistic_draw(
        self,
        rows: &Matrix,
        weights: &Matrix,
        bias: &Matrix,
        noise: Noise,
    ) -> [Matrix; 3] {
        assert_eq!(bias.dims(), [1, weights.columns()]);
        let product = Product::new(self, rows, weights, None);
        let [mut inputs, mut probs] = [product.dims(); 2].map(Matrix::stale);
        let mut masks = vec![0; inputs.line_count()];
        let mut tasks: Vec<_> = (inputs.blocks(HEIGHT).into_iter())
            .zip(probs.summed_blocks(HEIGHT))
            .zip(runs(&mut masks, rows.rows()))
            .collect();
        self.for_each(
            &mut tasks,
            product.work(),
            move |((inputs, (probs, sum)), (_, _, masks))| {
                let units = Units::new(bias, inputs.panel, 1.0);
                product.write(inputs);
                with_simd!(self.isa(), |simd| {
                    for (offset, row) in inputs.rows().enumerate() {
                        probs.lines[offset] = units.probs(simd, &inputs.lines[offset]);
                        masks[offset] =
                            states(simd, &probs.lines[offset], noise, inputs.panel, row);
                    }
                    **sum = Line::sum(probs.lines);
                });
            },
        );
        [inputs, probs, Matrix::from_bits(masks, product.dims())]
    }
}

#[derive(Clone, Copy)]
struct Product<'a> {
    cpu: Cpu,
    rows: &'a Matrix,
    pattern: &'a Pattern,
    weights: &'a Matrix,
    /// The bits of the known rows and their product, if it pays to start there.
    start: Option<(&'a [u64], &'a Matrix)>,
}

impl<'a> Product<'a> {
    fn new(cpu: Cpu, rows: &'a Matrix, weights: &'a Matrix, known: Option<Known<'a>>) -> Self {
        assert_eq!(rows.columns(), weights.rows());
        let pattern = rows.pattern(cpu);
        let known = known.filter(|known| known.rows.dims() == rows.dims());
        let start = known.and_then(|known| {
            assert_eq!(known.product.dims(), [known.rows.rows(), weights.columns()]);
            let (new, old) = (rows.bits()?, known.rows.bits()?);
            let is_near = with_simd!(cpu.isa(), |_simd| {
                let differing = count(new.iter().zip(old).map(|(new, old)| new ^ old));
                3 * differing < 2 * count(new.iter().copied())
            });
            is_near.then_some((old, known.product))
        });
        Self {
            cpu,
            rows,
            pattern,
            weights,
            start,
        }
    }

    fn dims(&self) -> [usize; 2] {
        [self.rows.rows(), self.weights.columns()]
    }

    fn work(&self) -> usize {
        8 * self.rows.line_count() * self.weights.panels()
    }

    fn write(&self, block: &mut Block<'_>) {
        let Self {
            rows,
            pattern,
            weights,
            ..
        } = *self;
        let Some((old, product)) = self.start else {
            return with_simd!(self.cpu.isa(), |simd| {
                block.lines.fill(Line::ZERO);
                for inner in 0..rows.panels() {
                    let tile = weights.tile(block.panel, inner);
                    add_tile(simd, block, rows, pattern, inner, tile);
                }
            });
        };
        let (mut differing, range) = ([0; HEIGHT], block.rows());
        with_simd!(self.cpu.isa(), |simd| {
            (block.lines).copy_from_slice(&product.panel(block.panel)[range.clone()]);
            for inner in 0..rows.panels() {
                let [new, old] =
                    [&pattern.masks, old].map(|masks| &masks[inner * rows.rows()..][range.clone()]);
                for (differing, (new, old)) in differing.iter_mut().zip(new.iter().zip(old)) {
                    *differing = new ^ old;
                }
                let tile = weights.tile(block.panel, inner);
                tile::sparse(simd, block.lines, 0, Signs(new), &differing, tile);
            }
        });
    }
}

/// Adds to a block what panel `inner` of `rows` contributes, given the `tile` that it multiplies.
#[inline(always)]
pub(crate) fn add_tile<S: Target>(
    simd: S,
    block: &mut Block<'_>,
    rows: &Matrix,
    pattern: &Pattern,
    inner: usize,
    tile: &[Line],
) {
    let nonzeros = &pattern.masks[inner * rows.rows() + block.first_row..];
    if pattern.binary {
        tile::accumulate_bits(simd, block.lines, nonzeros, tile);
    } else {
        // Another core may have written the coefficients, and a late one would stall the sums.
        if inner + 1 < rows.panels() {
            let next = &rows.panel(inner + 1)[block.rows()];
            next.iter()
                .take(PREFETCHED)
                .for_each(|line| simd.prefetch(line));
        }
        let coefficients = ByRow(&rows.panel(inner)[block.rows()]);
        tile::accumulate(simd, block.lines, coefficients, nonzeros, tile);
    }
}
