//! From inputs to probabilities, and from probabilities to states.

use std::f32::consts::LOG2_E;
use std::iter::zip;

use crate::isa::with_simd;
use crate::lanes::Floats;
use crate::line::{Line, WIDTH, low_bits};
use crate::matrix::runs;
use crate::noise::{RowNoise, RowsNoise};
use crate::target::Target;
use crate::{Cpu, Matrix, Noise};

/// Operations on a line that the logistic function or a line of random numbers is worth.
const COST: usize = 8;

impl Cpu {
    /// `σ(inputs + bias)`, for a `bias` of one row.
    pub fn logistic(self, inputs: &Matrix, bias: &Matrix) -> Matrix {
        assert_eq!(bias.dims(), [1, inputs.columns()]);
        let mut probs = Matrix::stale(inputs.dims());
        let work = COST * inputs.line_count();
        self.for_each(&mut probs.blocks(WIDTH), work, move |block| {
            let inputs = &inputs.panel(block.panel)[block.rows()];
            let units = Units::new(bias, block.panel, 1.0);
            with_simd!(self.isa(), |simd| {
                for (probs, inputs) in block.lines.iter_mut().zip(inputs) {
                    *probs = units.probs(simd, inputs);
                }
            });
        });
        probs
    }

    /// 1 where the number from `noise` is below the probability, else 0.
    pub fn bernoulli(self, probs: &Matrix, noise: Noise) -> Matrix {
        self.drawn(probs.dims(), COST, move |panel, first_row, masks| {
            with_simd!(self.isa(), |simd| {
                for (row, mask) in (first_row..).zip(masks) {
                    *mask = states(simd, &probs.line(panel, row), noise, panel, row);
                }
            });
        })
    }

    /// A draw from `σ(scale·inputs + bias)`.
    pub fn draw(self, inputs: &Matrix, scale: f32, bias: &Matrix, noise: Noise) -> Matrix {
        assert_eq!(bias.dims(), [1, inputs.columns()]);
        self.drawn(inputs.dims(), 2 * COST, move |panel, first_row, masks| {
            let (inputs, units) = (inputs.panel(panel), Units::new(bias, panel, scale));
            with_simd!(self.isa(), |simd| {
                units.draw(simd, &inputs[first_row..], noise, first_row, masks);
            });
        })
    }

    /// A matrix of bits. `fill` takes a panel, a first row and the masks from there on.
    pub(crate) fn drawn(
        self,
        dims: [usize; 2],
        cost: usize,
        fill: impl Fn(usize, usize, &mut [u64]) + Sync,
    ) -> Matrix {
        let mut masks = vec![0; dims[0] * dims[1].div_ceil(WIDTH)];
        let work = cost * masks.len();
        let mut tasks: Vec<_> = runs(&mut masks, dims[0]).collect();
        self.for_each(&mut tasks, work, move |(panel, first_row, masks)| {
            fill(*panel, *first_row, masks);
        });
        Matrix::from_bits(masks, dims)
    }
}

/// One panel of binary units.
pub(crate) struct Units {
    bias: Line,
    /// The logarithm to base 2 of the odds against each unit, without any input.
    exponents: Line,
    scale: f32,
    panel: usize,
    width: usize,
}

impl Units {
    #[inline(always)]
    pub(crate) fn new(bias: &Matrix, panel: usize, scale: f32) -> Self {
        let line = bias.line(panel, 0);
        Self {
            bias: line,
            exponents: Line::from_fn(|unit| -LOG2_E * line.0[unit]),
            scale,
            panel,
            width: bias.width(panel),
        }
    }

    #[inline(always)]
    pub(crate) fn probs<S: Target>(&self, simd: S, inputs: &Line) -> Line {
        let mut probs = Line::ZERO;
        for piece in 0..Floats::<S>::IN_LINE {
            let inputs = Floats::load(simd, inputs, piece);
            let bias = Floats::load(simd, &self.bias, piece);
            let sums = inputs.mul_add(inputs.all(self.scale), bias);
            sums.logistic().store(&mut probs, piece);
        }
        if self.width < WIDTH {
            probs.0[self.width..].fill(0.0);
        }
        probs
    }

    /// A mask for each of the `inputs`, which start at the `first_row`.
    #[inline(always)]
    pub(crate) fn draw<S: Target>(
        &self,
        simd: S,
        inputs: &[Line],
        noise: Noise,
        first_row: usize,
        masks: &mut [u64],
    ) {
        let tiles = zip(inputs.chunks(WIDTH), masks.chunks_mut(WIDTH));
        for (tile, (inputs, masks)) in tiles.enumerate() {
            let noise = RowsNoise::new(noise, first_row + tile * WIDTH, masks.len());
            for (row, (inputs, mask)) in zip(inputs, masks).enumerate() {
                *mask = self.draw_line(simd, inputs, noise.row(row));
            }
        }
    }

    /// `u < 1/(1 + odds)` is tested as `u·odds + u < 1`, which needs no division.
    #[inline(always)]
    fn draw_line<S: Target>(&self, simd: S, inputs: &Line, noise: RowNoise) -> u64 {
        let mut mask = 0;
        for piece in 0..self.width.min(WIDTH).div_ceil(Floats::<S>::COUNT) {
            let inputs = Floats::load(simd, inputs, piece);
            let exponents = Floats::load(simd, &self.exponents, piece);
            let odds = inputs
                .mul_add(inputs.all(-LOG2_E * self.scale), exponents)
                .exp2();
            let cells = noise.cells(simd, self.panel, piece);
            let is_on = cells
                .mul_add(odds, cells)
                .below(cells.all(Noise::SPACING.recip()));
            mask |= is_on << (piece * Floats::<S>::COUNT);
        }
        mask & low_bits(self.width)
    }
}

#[inline(always)]
pub(crate) fn states<S: Target>(
    simd: S,
    probs: &Line,
    noise: Noise,
    panel: usize,
    row: usize,
) -> u64 {
    noise.row(row).line(simd, panel).below(simd, probs)
}
