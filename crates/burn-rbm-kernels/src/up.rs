//! Products with the weights, alone or with the activation that follows them.

use crate::activation::{Units, states};
use crate::isa::with_simd;
use crate::line::{Line, count};
use crate::matrix::{Block, HEIGHT, Nonzero, Pattern, runs};
use crate::scattered;
use crate::table;
use crate::target::Target;
use crate::tile::{self, ByRow, Signs, Tile};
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

    /// [`product`](Self::product), given the `product` of the `earlier` rows. If few bits differ, it
    /// changes that in place, and so adds to its rounding errors.
    pub fn product_after(
        self,
        rows: &Matrix,
        weights: &Matrix,
        earlier: &Matrix,
        mut product: Matrix,
    ) -> Matrix {
        let next = Product::new(self, rows, weights, None);
        assert_eq!(product.dims(), next.dims());
        let earlier = next.near(earlier);
        self.for_each(
            &mut product.blocks(HEIGHT),
            next.work(),
            move |block| match earlier {
                Some(earlier) => next.add_flips(earlier, block),
                None => next.write(block),
            },
        );
        product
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
        known: Option<Known<'_>>,
        noise: Noise,
    ) -> [Matrix; 3] {
        assert_eq!(bias.dims(), [1, weights.columns()]);
        let product = Product::new(self, rows, weights, known);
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
    nonzeros: Option<&'a [Nonzero]>,
    weights: &'a Matrix,
    /// The bits of the known rows and their product, if it pays to start there.
    start: Option<(&'a [u64], &'a Matrix)>,
}

impl<'a> Product<'a> {
    fn new(cpu: Cpu, rows: &'a Matrix, weights: &'a Matrix, known: Option<Known<'a>>) -> Self {
        assert_eq!(rows.columns(), weights.rows());
        let mut product = Self {
            cpu,
            rows,
            pattern: rows.pattern(cpu),
            nonzeros: rows.scattered(cpu),
            weights,
            start: None,
        };
        product.start = known.and_then(|known| {
            assert_eq!(known.product.dims(), [known.rows.rows(), weights.columns()]);
            Some((product.near(known.rows)?, known.product))
        });
        product
    }

    /// The bits of the `other` rows, if their differences from its own are the cheaper to multiply.
    fn near<'b>(&self, other: &'b Matrix) -> Option<&'b [u64]> {
        let (new, old) = (self.rows.bits()?, other.bits()?);
        let [rows, columns] = self.rows.dims();
        let tabled = rows.div_ceil(HEIGHT) * table::cost(rows.min(HEIGHT), columns);
        let is_near = self.nonzeros.is_none()
            && other.dims() == self.rows.dims()
            && with_simd!(self.cpu.isa(), |_simd| {
                let differing = count(new.iter().zip(old).map(|(new, old)| new ^ old));
                5 * differing < 4 * count(new.iter().copied()).min(tabled)
            });
        is_near.then_some(old)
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
                if let Some(nonzeros) = self.nonzeros {
                    return scattered::add_product(
                        simd,
                        block,
                        nonzeros,
                        weights.panel(block.panel),
                    );
                }
                for inner in 0..rows.panels() {
                    let tile = weights.tile(block.panel, inner);
                    add_tile(simd, block, rows, pattern, inner, tile);
                }
            });
        };
        let range = block.rows();
        (block.lines).copy_from_slice(&product.panel(block.panel)[range]);
        self.add_flips(old, block);
    }

    /// Makes a block of the product for the `old` bits that of its own.
    fn add_flips(&self, old: &[u64], block: &mut Block<'_>) {
        let (mut differing, range) = ([0; HEIGHT], block.rows());
        with_simd!(self.cpu.isa(), |simd| {
            for inner in 0..self.rows.panels() {
                let first = inner * self.rows.rows();
                let [new, old] =
                    [&self.pattern.masks, old].map(|masks| &masks[first..][range.clone()]);
                for (differing, (new, old)) in differing.iter_mut().zip(new.iter().zip(old)) {
                    *differing = new ^ old;
                }
                let tile = self.weights.tile(block.panel, inner);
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
    tile: Tile<'_>,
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
