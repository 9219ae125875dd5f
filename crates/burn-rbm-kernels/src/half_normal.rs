//! The normal distribution with the variance 1, cut off below 0.
//!
//! With `a` its centre, its mass is `∫₀^∞ exp(a·x − x²/2) dx`. Everything follows from the mean at `−|a|`,
//! so no formula subtracts large numbers, and all hold however far the tail.

use std::f32::consts::{FRAC_2_SQRT_PI, SQRT_2};

use crate::elementary::{exp, ln, polynomial};
use crate::isa::with_simd;
use crate::line::{Line, WIDTH, low_bits, ones};
use crate::matrix::Block;
use crate::target::Target;
use crate::{Cpu, Matrix, Noise};

/// The mean of a normal distribution that has the centre `−y` and is cut off below 0 is `t` times this
/// polynomial of `2t − 1`, where `t = 4/(4 + y)`. It is a least-squares fit, highest power first, whose
/// relative error is below that of an `f32`.
pub const TAIL_MEAN: [f64; 13] = [
    4.100245459e-05,
    2.707707412e-04,
    -2.256077095e-05,
    -1.623142479e-03,
    -1.130723955e-03,
    5.001176766e-03,
    7.903277328e-03,
    -8.372056667e-03,
    -3.455170034e-02,
    -1.688578409e-02,
    1.004887013e-01,
    2.955513352e-01,
    4.512142964e-01,
];

/// The share `q` of a normal distribution lies above `s` less this polynomial of `5/(2 + s) − 1`, where
/// `s = √(−2·ln q)`. It is a least-squares fit for `q` from 1e-24 to ½, with errors below 1e-7.
pub const QUANTILE_LAG: [f64; 10] = [
    8.276936233e-03,
    -2.093743276e-03,
    7.435450836e-03,
    4.023293834e-03,
    2.551676571e-02,
    1.827819357e-02,
    8.928504059e-02,
    1.185909623e-01,
    7.047838536e-01,
    7.133796300e-01,
];

/// Below this centre a quantile would lose digits to the centre, and is found by Newton's method.
pub const FAR_CENTRE: f32 = -8.0;

/// So many of its steps reach the precision of an `f32`.
pub const FAR_STEPS: usize = 4;

/// `√(2π)`.
pub const ROOT_TAU: f32 = 2.0 * SQRT_2 / FRAC_2_SQRT_PI;

/// Operations on a line that its moments or a draw are worth.
pub(crate) const COST: usize = 32;

pub(crate) struct HalfNormal {
    pub(crate) centres: Line,
    /// The mean at `−|a|`.
    tail_means: Line,
    /// `exp(−a²/2)`.
    heights: Line,
    /// The share of the whole normal distribution that is across 0 from its centre.
    pub(crate) tails: Line,
    /// The mass over the exponential of its [`exponents`](Self::exponents).
    pub(crate) masses: Line,
}

impl HalfNormal {
    #[inline(always)]
    pub(crate) fn at<S: Target>(simd: S, centres: Line) -> Self {
        let nearness = Line::from_fn(|i| 4.0 / (4.0 + centres.0[i].abs()));
        let arguments = Line::from_fn(|i| S::mul_add(nearness.0[i], 2.0, -1.0));
        let factors = polynomial(simd, &TAIL_MEAN, &arguments);
        let tail_means = Line::from_fn(|i| factors.0[i] * nearness.0[i]);
        let heights = exp(simd, Line::from_fn(|i| -0.5 * centres.0[i] * centres.0[i]));
        let mut tails = Line::ZERO;
        let mut masses = Line::ZERO;
        for i in 0..WIDTH {
            let tail_mass = 1.0 / (centres.0[i].abs() + tail_means.0[i]);
            let tail = tail_mass * heights.0[i];
            tails.0[i] = tail * ROOT_TAU.recip();
            masses.0[i] = choose(centres.0[i] > 0.0, ROOT_TAU - tail, tail_mass);
        }
        Self {
            centres,
            tail_means,
            heights,
            tails,
            masses,
        }
    }

    /// The part of the mass's logarithm that could overflow its exponential.
    #[inline(always)]
    pub(crate) fn exponents(&self) -> Line {
        let centres = &self.centres.0;
        Line::from_fn(|i| choose(centres[i] > 0.0, 0.5 * centres[i] * centres[i], 0.0))
    }

    #[inline(always)]
    pub(crate) fn means(&self) -> Line {
        Line::from_fn(|i| {
            let inside = self.centres.0[i] + self.heights.0[i] / self.masses.0[i];
            choose(self.centres.0[i] > 0.0, inside, self.tail_means.0[i])
        })
    }

    #[inline(always)]
    pub(crate) fn variances(&self, means: &Line) -> Line {
        Line::from_fn(|i| {
            let edge = choose(self.centres.0[i] > 0.0, self.heights.0[i], 1.0) / self.masses.0[i];
            let variance = 1.0 - means.0[i] * edge;
            choose(variance < 0.0, 0.0, variance)
        })
    }
}

/// Both values are at hand, so that the choice becomes a blend and not a branch.
#[inline(always)]
pub(crate) fn choose(condition: bool, if_so: f32, otherwise: f32) -> f32 {
    if condition { if_so } else { otherwise }
}

/// A line's place in a matrix of random numbers.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(crate) noise: Noise,
    pub(crate) panel: usize,
    pub(crate) row: usize,
    /// Those of the matrix.
    pub(crate) columns: usize,
}

impl Place {
    /// The middle `u` of the cell of each uniform number, and `1 − u`. Each is exact where it is small.
    #[inline(always)]
    pub(crate) fn splits<S: Target>(self, simd: S) -> [Line; 2] {
        let uniforms = self.noise.row(self.row).line(simd, self.panel);
        [
            Line::from_fn(|i| uniforms.0[i] + Noise::SPACING / 2.0),
            Line::from_fn(|i| (1.0 - uniforms.0[i]) - Noise::SPACING / 2.0),
        ]
    }

    /// A draw for each of the `centres`, which have these `tails`: the value that the share `u` of the
    /// distribution lies above.
    #[inline(always)]
    pub(crate) fn draw<S: Target>(self, simd: S, centres: &Line, tails: &Line) -> Line {
        let [shares, rests] = self.splits(simd);
        let mut signs = Line::ZERO;
        let mut outer = Line::ZERO;
        for i in 0..WIDTH {
            // The shares of the whole normal distribution above and below the draw.
            let is_inside = centres.0[i] > 0.0;
            let kept = choose(is_inside, 1.0 - tails.0[i], tails.0[i]);
            let cut = choose(is_inside, tails.0[i], 1.0 - tails.0[i]);
            let above = shares.0[i] * kept;
            let below = S::mul_add(shares.0[i], cut, rests.0[i]);
            signs.0[i] = choose(above < below, 1.0, -1.0);
            outer.0[i] = choose(above < below, above, below);
        }
        let logs = ln(simd, outer);
        let radii = Line::from_fn(|i| (-2.0 * logs.0[i]).sqrt());
        let arguments = Line::from_fn(|i| 5.0 / (2.0 + radii.0[i]) - 1.0);
        let lags = polynomial(simd, &QUANTILE_LAG, &arguments);
        let mut draws = Line::from_fn(|i| {
            let draw = S::mul_add(signs.0[i], radii.0[i] - lags.0[i], centres.0[i]);
            choose(draw < 0.0, 0.0, draw)
        });

        let first = self.panel * WIDTH;
        let own = low_bits(WIDTH.min(self.columns - first));
        for i in ones(centres.below(simd, &Line([FAR_CENTRE; WIDTH])) & own) {
            draws.0[i] = far_quantile(-centres.0[i], shares.0[i]);
        }
        draws
    }
}

/// The value that a `share` of the distribution with the centre `−bound` lies above.
///
/// With the hazard `h(x)`, that share is `exp(−x·(bound + x/2))·h(0)/h(x)`, and its logarithm has the
/// slope `−h(x)`.
fn far_quantile(bound: f32, share: f32) -> f32 {
    let hazard = |x: f32| {
        let nearness = 4.0 / (4.0 + bound + x);
        let add = |sum: f32, &term: &f64| sum * (2.0 * nearness - 1.0) + term as f32;
        bound + x + nearness * TAIL_MEAN.iter().fold(0.0, add)
    };
    let step =
        |x: f32| x - (x * (bound + 0.5 * x) + (share * hazard(x) / hazard(0.0)).ln()) / hazard(x);
    let quantile = (0..FAR_STEPS).fold(0.0, |x, _| step(x));
    choose(quantile < 0.0, 0.0, quantile)
}

impl Cpu {
    /// For each of the `centres`, a normal number with the variance 1, given that it is at least 0.
    pub fn positive_normals(self, centres: &Matrix, noise: Noise) -> Matrix {
        self.map_lines(centres, |block, lines| {
            with_simd!(self.isa(), |simd| {
                for (row, (out, line)) in (block.first_row..).zip(block.lines.iter_mut().zip(lines))
                {
                    let place = Place {
                        noise,
                        panel: block.panel,
                        row,
                        columns: centres.columns(),
                    };
                    *out = place.draw(simd, line, &HalfNormal::at(simd, *line).tails);
                }
            });
        })
    }

    /// A matrix that `fill` writes a block at a time from the same lines of `inputs`, at great cost.
    pub(crate) fn map_lines(
        self,
        inputs: &Matrix,
        fill: impl Fn(&mut Block<'_>, &[Line]) + Sync,
    ) -> Matrix {
        let mut out = Matrix::stale(inputs.dims());
        self.for_each(
            &mut out.blocks(WIDTH),
            COST * inputs.line_count(),
            |block| {
                fill(block, &inputs.panel(block.panel)[block.rows()]);
                let width = inputs.width(block.panel);
                for line in block.lines.iter_mut() {
                    line.0[width..].fill(0.0);
                }
            },
        );
        out
    }
}
