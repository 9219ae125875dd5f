//! Sums down the columns for the biases, and along the rows for annealing.

use cubecl::prelude::*;

use crate::launch::{THREADS, queue};
use crate::tile::at;

type Matrix = burn::Tensor<2>;

/// A cube sums so many columns, with several threads for each.
const COLUMNS: usize = 32;
const LANES: usize = THREADS / COLUMNS;

/// One row: the scaled sums of the rows of one or two matrices, added up.
pub fn column_sums(terms: &[(&Matrix, f32)]) -> Matrix {
    let (matrices, scales): (Vec<&Matrix>, Vec<f32>) = terms.iter().copied().unzip();
    let [_, columns] = matrices[0].dims();
    assert!(terms.len() <= 2 && matrices.iter().all(|matrix| matrix.dims()[1] == columns));
    let [sums] = queue("column_sums", &matrices, [[1, columns]], move |launch| {
        column_sums_kernel::launch(
            launch.client(),
            launch.cubes(columns.div_ceil(COLUMNS)),
            launch.threads(),
            launch.input(0),
            launch.input(1),
            launch.output(0),
            scales[0],
            scales[scales.len() - 1],
            scales.len(),
        );
    });
    sums
}

/// For each row, `(to − from)·visible·shift + Σⱼ softplus(to·aⱼ) − softplus(from·aⱼ)`, where
/// `a = inputs + bias`. Neither scale is negative.
pub fn rises(
    [visible, shift]: [&Matrix; 2],
    [inputs, bias]: [&Matrix; 2],
    [from, to]: [f32; 2],
) -> burn::Tensor<1> {
    let [rows, width] = visible.dims();
    assert_eq!(
        [shift.dims(), inputs.dims()],
        [[1, width], [rows, bias.dims()[1]]]
    );
    let [rises] = queue(
        "rises",
        &[visible, shift, inputs, bias],
        [[rows, 1]],
        move |launch| {
            rises_kernel::launch(
                launch.client(),
                launch.cubes(rows),
                launch.threads(),
                launch.input(0),
                launch.input(1),
                launch.input(2),
                launch.input(3),
                launch.output(0),
                from,
                to,
            );
        },
    );
    rises.squeeze_dim(1)
}

/// The sum of the `share` of each thread that is a multiple of `apart` from this one. Only the first
/// `apart` threads get it, but all must ask.
#[cube]
fn sum_in_cube(share: f32, #[comptime] apart: usize) -> f32 {
    let thread = UNIT_POS as usize;
    let mut shares = Shared::<[f32]>::new_slice(THREADS);
    shares[thread] = share;
    sync_cube();
    #[unroll]
    for round in 0..comptime![(THREADS / apart).ilog2() as usize] {
        let half = comptime![THREADS >> (round + 1)];
        if thread < half {
            let other = shares[thread + half];
            shares[thread] += other;
        }
        sync_cube();
    }
    shares[thread]
}

/// This thread's share of the sum of a column.
#[cube]
fn column_share(matrix: &Tensor<f32>, column: usize) -> f32 {
    let mut sum = 0.0f32;
    if column < matrix.shape(1) {
        for row in range_stepped(UNIT_POS as usize / COLUMNS, matrix.shape(0), LANES) {
            sum += at(matrix, row, column);
        }
    }
    sum
}

#[cube(launch)]
fn column_sums_kernel(
    first: &Tensor<f32>,
    second: &Tensor<f32>,
    sums: &mut Tensor<f32>,
    first_scale: f32,
    second_scale: f32,
    #[comptime] terms: usize,
) {
    let thread = UNIT_POS as usize;
    let column = CUBE_POS * COLUMNS + thread % COLUMNS;
    let mut share = first_scale * column_share(first, column);
    if comptime![terms > 1] {
        share += second_scale * column_share(second, column);
    }
    let sum = sum_in_cube(share, COLUMNS);
    if thread < COLUMNS && column < first.shape(1) {
        sums[column] = sum;
    }
}

/// `ln(1 + e^−|to·a|) − ln(1 + e^−|from·a|)`. A GPU's logarithm is coarse near 1, and annealing adds up
/// millions of these. So it is `2·artanh` of a number of at most ⅓, by that function's series.
#[cube]
fn tail_gain(input: f32, from: f32, to: f32) -> f32 {
    let before = (-from * input.abs()).exp();
    let after = (-to * input.abs()).exp();
    let argument = (after - before) / (2.0f32 + after + before);
    let mut series = 0.0f32;
    #[unroll]
    for term in 0..7usize {
        series = series * argument * argument + comptime![1.0 / (13 - 2 * term) as f32];
    }
    2.0f32 * argument * series
}

#[cube(launch)]
fn rises_kernel(
    visible: &Tensor<f32>,
    shift: &Tensor<f32>,
    inputs: &Tensor<f32>,
    bias: &Tensor<f32>,
    rises: &mut Tensor<f32>,
    from: f32,
    to: f32,
) {
    let thread = UNIT_POS as usize;
    let row = CUBE_POS;
    let mut slope = 0.0f32;
    let mut gain = 0.0f32;
    if row < inputs.shape(0) {
        for unit in range_stepped(thread, visible.shape(1), THREADS) {
            slope += at(visible, row, unit) * at(shift, 0usize, unit);
        }
        for unit in range_stepped(thread, inputs.shape(1), THREADS) {
            let input = at(inputs, row, unit) + at(bias, 0usize, unit);
            slope += input.max(0.0f32);
            gain += tail_gain(input, from, to);
        }
    }
    let rise = sum_in_cube((to - from) * slope + gain, 1usize);
    if thread == 0 && row < inputs.shape(0) {
        rises[row] = rise;
    }
}
