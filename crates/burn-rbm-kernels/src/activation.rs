//! From inputs to probabilities, and from probabilities to states.

use crate::elementary::logistic;
use crate::isa::with_simd;
use crate::line::{Line, WIDTH, low_bits};
use crate::matrix::runs;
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
                for (row, mask) in (first_row..).zip(masks) {
                    *mask = units.draw(simd, &inputs[row], noise, row);
                }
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
    scale: f32,
    panel: usize,
    width: usize,
}

impl Units {
    #[inline(always)]
    pub(crate) fn new(bias: &Matrix, panel: usize, scale: f32) -> Self {
        Self {
            bias: bias.line(panel, 0),
            scale,
            panel,
            width: bias.width(panel),
        }
    }

    #[inline(always)]
    fn unpadded<S: Target>(&self, simd: S, inputs: &Line) -> Line {
        let (mut probs, scale) = (*inputs, self.scale);
        for (value, bias) in probs.0.iter_mut().zip(&self.bias.0) {
            *value = S::mul_add(scale, *value, *bias);
        }
        logistic(simd, probs)
    }

    #[inline(always)]
    pub(crate) fn probs<S: Target>(&self, simd: S, inputs: &Line) -> Line {
        let mut probs = self.unpadded(simd, inputs);
        if self.width < WIDTH {
            probs.0[self.width..].fill(0.0);
        }
        probs
    }

    #[inline(always)]
    pub(crate) fn draw<S: Target>(&self, simd: S, inputs: &Line, noise: Noise, row: usize) -> u64 {
        states(simd, &self.unpadded(simd, inputs), noise, self.panel, row) & low_bits(self.width)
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
    let (noise, first_column) = (noise.row(row), (panel * WIDTH) as u32);
    let mut uniforms = Line::ZERO;
    for (column, uniform) in uniforms.0.iter_mut().enumerate() {
        *uniform = noise.uniform(first_column.wrapping_add(column as u32));
    }
    simd.below(&uniforms, probs)
}
