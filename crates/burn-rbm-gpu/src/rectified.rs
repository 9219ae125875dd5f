//! Rectified units, by the formulas of the CPU's kernels for them.

#![allow(
    clippy::needless_range_loop,
    reason = "a kernel cannot iterate over a constant"
)]

use burn_rbm_kernels::{FAR_CENTRE, FAR_STEPS, Noise, QUANTILE_LAG, ROOT_TAU, TAIL_MEAN};
use cubecl::prelude::*;

use crate::draws::cell;
use crate::launch::queue;
use crate::noise::{Key, SPACING, key, uniform};
use crate::tile::at;

type Matrix = burn::Tensor<2>;

/// A layer of rectified units. Each method takes their `inputs`, and a `bias` of one row.
#[derive(Clone, Debug)]
pub struct Rectifiers {
    shape: Matrix,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Wanted {
    Means,
    Draws,
    LogPartitions,
    Moments,
}

impl Rectifiers {
    /// The `shape` is that of [`burn_rbm_kernels::Rectifiers`].
    pub fn new(shape: Matrix) -> Self {
        assert!([1, 3].contains(&shape.dims()[0]));
        Self { shape }
    }

    /// `Γ′`.
    pub fn means(&self, inputs: &Matrix, bias: &Matrix) -> Matrix {
        self.launch(Wanted::Means, inputs, bias, [Noise::new(0); 2])
    }

    /// A draw. The keys are those of the distances from 0, and of the sides.
    pub fn draw(&self, inputs: &Matrix, bias: &Matrix, noise: [Noise; 2]) -> Matrix {
        self.launch(Wanted::Draws, inputs, bias, noise)
    }

    /// For each row, `Σ Γ`.
    pub fn log_sums(&self, inputs: &Matrix, bias: &Matrix) -> burn::Tensor<1> {
        let logs = self.launch(Wanted::LogPartitions, inputs, bias, [Noise::new(0); 2]);
        logs.sum_dim(1).squeeze_dim(1)
    }

    /// Three rows, which are sums over the rows of `Γ″`, of `E[γ₊x₊² − γ₋x₋²]` and of `E|x|`.
    pub fn sums(&self, inputs: &Matrix, bias: &Matrix) -> Matrix {
        let moments = self.launch(Wanted::Moments, inputs, bias, [Noise::new(0); 2]);
        crate::column_sums(&[(&moments, 1.0)]).reshape([3, inputs.dims()[1]])
    }

    fn launch(&self, wanted: Wanted, inputs: &Matrix, bias: &Matrix, noise: [Noise; 2]) -> Matrix {
        let [rows, units] = inputs.dims();
        let [parameters, width] = self.shape.dims();
        assert_eq!([bias.dims(), [1, width]], [[1, units]; 2]);
        let dims = [
            rows,
            if wanted == Wanted::Moments {
                3 * units
            } else {
                units
            },
        ];
        let [result] = queue(
            "rectified",
            &[inputs, bias, &self.shape],
            [dims],
            move |launch| {
                rectified_kernel::launch(
                    launch.client(),
                    launch.cubes_for(rows * units),
                    launch.threads(),
                    launch.input(0),
                    launch.input(1),
                    launch.input(2),
                    launch.output(0),
                    key(noise[0]),
                    key(noise[1]),
                    parameters.div_ceil(2),
                    wanted,
                );
            },
        );
        result
    }
}

/// One side of a unit. Its distance from 0, in deviations, is normal and cut off below 0.
#[derive(CubeType)]
struct Side {
    deviation: f32,
    centre: f32,
    /// The share of the whole normal distribution that is across 0 from its centre.
    tail: f32,
    /// The side's mass is `mass · exp(exponent)`.
    mass: f32,
    exponent: f32,
    /// In deviations.
    mean: f32,
    variance: f32,
}

#[cube]
fn side(input: f32, log_curvature: f32) -> Side {
    let deviation = (-0.5f32 * log_curvature).exp();
    let centre = input * deviation;
    let is_inside = centre > 0.0f32;
    let tail_mean = tail_mean(centre.abs());
    let tail_mass = 1.0f32 / (centre.abs() + tail_mean);
    let height = (-0.5f32 * centre * centre).exp();
    let mass = select(is_inside, ROOT_TAU - tail_mass * height, tail_mass);
    let edge = select(is_inside, height, 1.0f32) / mass;
    let mean = select(is_inside, centre + edge, tail_mean);
    Side {
        deviation,
        centre,
        tail: tail_mass * height / ROOT_TAU,
        mass: mass * deviation,
        exponent: select(is_inside, 0.5f32 * centre * centre, 0.0f32),
        mean,
        variance: (1.0f32 - mean * edge).max(0.0f32),
    }
}

#[cube]
fn tail_mean(distance: f32) -> f32 {
    let nearness = 4.0f32 / (4.0f32 + distance);
    let mut sum = 0.0f32;
    #[unroll]
    for term in 0..comptime![TAIL_MEAN.len()] {
        sum = sum * (2.0f32 * nearness - 1.0f32) + comptime![TAIL_MEAN[term] as f32];
    }
    sum * nearness
}

/// The middle `u` of the cell of a uniform number, and `1 − u`. Each is exact where it is small.
#[cube]
fn split(key: &Key, row: usize, column: usize) -> (f32, f32) {
    // In whole cells, so that no compiler can regroup the differences.
    let cell = u32::cast_from(uniform(key, row, column) / SPACING);
    let others = comptime![(1.0 / SPACING) as u32 - 1] - cell;
    (
        (f32::cast_from(cell) + 0.5f32) * SPACING,
        (f32::cast_from(others) + 0.5f32) * SPACING,
    )
}

/// The distance that this `share` of a side lies above. The `rest` lies below.
#[cube]
fn quantile(centre: f32, tail: f32, share: f32, rest: f32) -> f32 {
    let mut distance = 0.0f32;
    if centre < FAR_CENTRE {
        let edge = tail_mean(-centre) - centre;
        for _ in 0..FAR_STEPS {
            let hazard = tail_mean(distance - centre) + distance - centre;
            distance -=
                (distance * (0.5f32 * distance - centre) + (share * hazard / edge).ln()) / hazard;
        }
    } else {
        let is_inside = centre > 0.0f32;
        let above = share * select(is_inside, 1.0f32 - tail, tail);
        let below = share * select(is_inside, tail, 1.0f32 - tail) + rest;
        let radius = (-2.0f32 * above.min(below).ln()).sqrt();
        let argument = 5.0f32 / (2.0f32 + radius) - 1.0f32;
        let mut lag = 0.0f32;
        #[unroll]
        for term in 0..comptime![QUANTILE_LAG.len()] {
            lag = lag * argument + comptime![QUANTILE_LAG[term] as f32];
        }
        distance = centre + select(above < below, radius - lag, lag - radius);
    }
    select(distance < 0.0f32, 0.0f32, distance)
}

#[cube(launch)]
fn rectified_kernel(
    inputs: &Tensor<f32>,
    bias: &Tensor<f32>,
    shape: &Tensor<f32>,
    result: &mut Tensor<f32>,
    distances: Key,
    signs: Key,
    #[comptime] sides: usize,
    #[comptime] wanted: Wanted,
) {
    let units = inputs.shape(1);
    let (row, unit) = cell(units);
    if row >= inputs.shape(0) {
        terminate!();
    }
    let input = at(inputs, row, unit) + at(bias, 0usize, unit);
    // A unit with one side gets a copy of it that weighs nothing.
    let mut upper_input = input;
    let mut lower_input = input;
    if comptime![sides == 2] {
        upper_input = at(shape, 2usize, unit) + input;
        lower_input = at(shape, 2usize, unit) - input;
    }
    let up = side(upper_input, at(shape, 0usize, unit));
    let down = side(lower_input, at(shape, comptime![sides - 1], unit));
    let exponent = up.exponent.max(down.exponent);
    let up_mass = up.mass * (up.exponent - exponent).exp();
    let down_mass = down.mass * (down.exponent - exponent).exp() * comptime![(sides - 1) as f32];
    let mass = up_mass + down_mass;
    let up_share = up_mass / mass;
    let down_share = down_mass / mass;
    let above = up.mean * up.deviation;
    let below = down.mean * down.deviation;

    if comptime![wanted == Wanted::Means] {
        result[ABSOLUTE_POS] = up_share * above - down_share * below;
    } else if comptime![wanted == Wanted::LogPartitions] {
        result[ABSOLUTE_POS] = exponent + mass.ln();
    } else if comptime![wanted == Wanted::Draws] {
        let (choice, other_choice) = split(&signs, row, unit);
        let is_down = choice * down_mass >= other_choice * up_mass;
        let (share, rest) = split(&distances, row, unit);
        let centre = select(is_down, down.centre, up.centre);
        let distance = quantile(centre, select(is_down, down.tail, up.tail), share, rest);
        result[ABSOLUTE_POS] = distance * select(is_down, -down.deviation, up.deviation);
    } else {
        let out = 3 * row * units + unit;
        result[out] = up_share * up.variance * up.deviation * up.deviation
            + down_share * down.variance * down.deviation * down.deviation
            + up_share * down_share * (above + below) * (above + below);
        result[out + units] = up_share * (up.variance + up.mean * up.mean)
            - down_share * (down.variance + down.mean * down.mean);
        result[out + 2 * units] = up_share * above + down_share * below;
    }
}
