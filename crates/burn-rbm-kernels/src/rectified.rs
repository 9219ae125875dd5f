//! Rectified units, which have a [half normal](HalfNormal) on one side of 0 or on both.

use std::iter::zip;

use crate::elementary::{exp, ln};
use crate::half_normal::{COST, HalfNormal, Place, choose};
use crate::isa::with_simd;
use crate::line::{Line, WIDTH};
use crate::target::Target;
use crate::{Cpu, Matrix, Noise};

/// The shapes of a layer of rectified units.
#[derive(Clone, Debug)]
pub struct Rectifiers {
    panels: Vec<Shapes>,
    units: usize,
}

#[derive(Clone, Copy, Debug)]
struct Shapes {
    /// `1/√γ` above 0.
    up: Line,
    /// For units with two sides: `1/√γ` below 0, and `δ`.
    down: Option<[Line; 2]>,
}

impl Rectifiers {
    /// `shape` has a column for each unit. For `U = γx²/2` with `x ≥ 0`, its one row is `ln γ`. For
    /// `U = γ₊x₊²/2 + γ₋x₋²/2 − δ·|x|`, its rows are `ln γ₊`, `ln γ₋` and `δ`.
    pub fn new(shape: &Matrix) -> Self {
        assert!([1, 3].contains(&shape.rows()));
        let deviations = |logs: &Line| Line(logs.0.map(|log| (-0.5 * log).exp()));
        let panels = (0..shape.panels()).map(|panel| {
            let rows = shape.panel(panel);
            Shapes {
                up: deviations(&rows[0]),
                down: (rows.len() == 3).then(|| [deviations(&rows[1]), rows[2]]),
            }
        });
        Self {
            panels: panels.collect(),
            units: shape.columns(),
        }
    }

    fn check(&self, inputs: &Matrix, bias: &Matrix) {
        assert_eq!([[1, inputs.columns()], bias.dims()], [[1, self.units]; 2]);
    }
}

/// A line of units, given their inputs.
#[allow(
    clippy::large_enum_variant,
    reason = "it lives on the stack, for one line"
)]
enum Given<'a> {
    One(Side<'a>),
    Two([Side<'a>; 2], Weights),
}

struct Side<'a> {
    /// The distance from 0, in deviations.
    standard: HalfNormal,
    deviations: &'a Line,
}

/// The two sides' masses, over the exponential of `exponents`.
struct Weights {
    up: Line,
    down: Line,
    exponents: Line,
}

impl<'a> Side<'a> {
    #[inline(always)]
    fn new<S: Target>(simd: S, inputs: Line, deviations: &'a Line) -> Self {
        let centres = Line::from_fn(|i| inputs.0[i] * deviations.0[i]);
        Self {
            standard: HalfNormal::at(simd, centres),
            deviations,
        }
    }

    #[inline(always)]
    fn masses(&self) -> Line {
        self.scaled(&self.standard.masses)
    }

    #[inline(always)]
    fn scaled(&self, standard: &Line) -> Line {
        Line::from_fn(|i| standard.0[i] * self.deviations.0[i])
    }

    /// The mean and the variance of the distance from 0, and its mean square in deviations.
    #[inline(always)]
    fn moments(&self) -> [Line; 3] {
        let means = self.standard.means();
        let variances = self.standard.variances(&means);
        [
            self.scaled(&means),
            self.scaled(&self.scaled(&variances)),
            Line::from_fn(|i| variances.0[i] + means.0[i] * means.0[i]),
        ]
    }
}

impl Weights {
    #[inline(always)]
    fn of<S: Target>(simd: S, [up, down]: &[Side<'_>; 2]) -> Self {
        let of_up = up.standard.exponents();
        let of_down = down.standard.exponents();
        let lesser = exp(simd, Line::from_fn(|i| -(of_up.0[i] - of_down.0[i]).abs()));
        let mut weights = Self {
            up: up.masses(),
            down: down.masses(),
            exponents: Line::ZERO,
        };
        for i in 0..WIDTH {
            let is_up = of_up.0[i] > of_down.0[i];
            weights.up.0[i] *= choose(is_up, 1.0, lesser.0[i]);
            weights.down.0[i] *= choose(is_up, lesser.0[i], 1.0);
            weights.exponents.0[i] = choose(is_up, of_up.0[i], of_down.0[i]);
        }
        weights
    }
}

impl<'a> Given<'a> {
    #[inline(always)]
    fn new<S: Target>(simd: S, shapes: &'a Shapes, inputs: &Line, bias: &Line) -> Self {
        let inputs = Line::from_fn(|i| inputs.0[i] + bias.0[i]);
        let Some([down, delta]) = &shapes.down else {
            return Self::One(Side::new(simd, inputs, &shapes.up));
        };
        let sides = [
            Side::new(
                simd,
                Line::from_fn(|i| delta.0[i] + inputs.0[i]),
                &shapes.up,
            ),
            Side::new(simd, Line::from_fn(|i| delta.0[i] - inputs.0[i]), down),
        ];
        let weights = Weights::of(simd, &sides);
        Self::Two(sides, weights)
    }

    #[inline(always)]
    fn means(&self) -> Line {
        match self {
            Self::One(side) => side.scaled(&side.standard.means()),
            Self::Two([up, down], weights) => {
                let above = up.scaled(&up.standard.means());
                let below = down.scaled(&down.standard.means());
                let Weights { up, down, .. } = weights;
                Line::from_fn(|i| {
                    (up.0[i] * above.0[i] - down.0[i] * below.0[i]) / (up.0[i] + down.0[i])
                })
            }
        }
    }

    #[inline(always)]
    fn log_partitions<S: Target>(&self, simd: S) -> Line {
        let (exponents, masses) = match self {
            Self::One(side) => (side.standard.exponents(), side.masses()),
            Self::Two(_, weights) => {
                let masses = Line::from_fn(|i| weights.up.0[i] + weights.down.0[i]);
                (weights.exponents, masses)
            }
        };
        let logs = ln(simd, masses);
        // The last term is 0, or NaN for a mass that is no number, which `ln` does not hand on.
        Line::from_fn(|i| exponents.0[i] + logs.0[i] + 0.0 * masses.0[i])
    }

    /// Units with two sides choose one with the numbers of `sides`.
    #[inline(always)]
    fn draw<S: Target>(&self, simd: S, place: Place, sides: Noise) -> Line {
        let ([up, down], weights) = match self {
            Self::One(side) => {
                let HalfNormal { centres, tails, .. } = &side.standard;
                return side.scaled(&place.draw(simd, centres, tails));
            }
            Self::Two(sides, weights) => (sides, weights),
        };
        let [shares, rests] = Place {
            noise: sides,
            ..place
        }
        .splits(simd);
        let [mut centres, mut tails, mut steps] = [Line::ZERO; 3];
        for i in 0..WIDTH {
            let is_up = shares.0[i] * weights.down.0[i] < rests.0[i] * weights.up.0[i];
            centres.0[i] = choose(is_up, up.standard.centres.0[i], down.standard.centres.0[i]);
            tails.0[i] = choose(is_up, up.standard.tails.0[i], down.standard.tails.0[i]);
            steps.0[i] = choose(is_up, up.deviations.0[i], -down.deviations.0[i]);
        }
        let distances = place.draw(simd, &centres, &tails);
        Line::from_fn(|i| distances.0[i] * steps.0[i])
    }

    /// Adds to the `sums` of [`Cpu::rectified_sums`].
    #[inline(always)]
    fn add_moments(&self, sums: &mut [Line; 3]) {
        let ([up, down], weights) = match self {
            Self::One(side) => {
                let [means, variances, squares] = side.moments();
                for (sum, term) in zip(sums, [&variances, &squares, &means]) {
                    sum.add_scaled(term, 1.0);
                }
                return;
            }
            Self::Two(sides, weights) => (sides, weights),
        };
        let [up_means, up_variances, up_squares] = up.moments();
        let [down_means, down_variances, down_squares] = down.moments();
        for i in 0..WIDTH {
            let share = 1.0 / (weights.up.0[i] + weights.down.0[i]);
            let up = weights.up.0[i] * share;
            let down = weights.down.0[i] * share;
            let apart = up_means.0[i] + down_means.0[i];
            let within = up * up_variances.0[i] + down * down_variances.0[i];
            sums[0].0[i] += within + up * down * apart * apart;
            sums[1].0[i] += up * up_squares.0[i] - down * down_squares.0[i];
            sums[2].0[i] += up * up_means.0[i] + down * down_means.0[i];
        }
    }
}

/// Each takes the units' `inputs`, and a `bias` of one row that is added to them.
impl Cpu {
    /// `Γ′`.
    pub fn rectified_means(self, units: &Rectifiers, inputs: &Matrix, bias: &Matrix) -> Matrix {
        units.check(inputs, bias);
        self.map_lines(inputs, |block, lines| {
            let shapes = &units.panels[block.panel];
            let bias = bias.line(block.panel, 0);
            with_simd!(self.isa(), |simd| {
                for (out, line) in zip(&mut *block.lines, lines) {
                    *out = Given::new(simd, shapes, line, &bias).means();
                }
            });
        })
    }

    /// A draw. The first key gives the distances from 0, as in [`positive_normals`](Self::positive_normals).
    /// A unit with two sides is positive if its number from the second, plus half a
    /// [spacing](Noise::SPACING), is below that side's share.
    pub fn rectified_draw(
        self,
        units: &Rectifiers,
        inputs: &Matrix,
        bias: &Matrix,
        [noise, sides]: [Noise; 2],
    ) -> Matrix {
        units.check(inputs, bias);
        self.map_lines(inputs, |block, lines| {
            let shapes = &units.panels[block.panel];
            let bias = bias.line(block.panel, 0);
            with_simd!(self.isa(), |simd| {
                for (row, (out, line)) in zip(block.first_row.., zip(&mut *block.lines, lines)) {
                    let place = Place {
                        noise,
                        panel: block.panel,
                        row,
                        columns: units.units,
                    };
                    *out = Given::new(simd, shapes, line, &bias).draw(simd, place, sides);
                }
            });
        })
    }

    /// For each row, `Σ Γ`.
    pub fn rectified_log_sums(
        self,
        units: &Rectifiers,
        inputs: &Matrix,
        bias: &Matrix,
    ) -> Vec<f32> {
        units.check(inputs, bias);
        let work = COST * inputs.line_count();
        self.sum_along_rows(inputs, work, |panel, first_row, totals| {
            let shapes = &units.panels[panel];
            let bias = bias.line(panel, 0);
            let width = inputs.width(panel);
            with_simd!(self.isa(), |simd| {
                for (total, line) in zip(totals, &inputs.panel(panel)[first_row..]) {
                    let logs = Given::new(simd, shapes, line, &bias).log_partitions(simd);
                    *total = Line::from_fn(|i| choose(i < width, logs.0[i], 0.0)).total(simd);
                }
            });
        })
    }

    /// Three rows, which are sums over the rows of `Γ″`, of `E[γ₊x₊² − γ₋x₋²]` and of `E|x|`.
    pub fn rectified_sums(self, units: &Rectifiers, inputs: &Matrix, bias: &Matrix) -> Matrix {
        units.check(inputs, bias);
        let mut out = Matrix::stale([3, units.units]);
        self.for_each(&mut out.blocks(3), COST * inputs.line_count(), |block| {
            let shapes = &units.panels[block.panel];
            let bias = bias.line(block.panel, 0);
            let mut sums = [Line::ZERO; 3];
            with_simd!(self.isa(), |simd| {
                for line in inputs.panel(block.panel) {
                    Given::new(simd, shapes, line, &bias).add_moments(&mut sums);
                }
            });
            for (out, sum) in zip(&mut *block.lines, &sums) {
                *out = Line::padded(&sum.0[..inputs.width(block.panel)]);
            }
        });
        out
    }
}
