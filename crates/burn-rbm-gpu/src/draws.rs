//! The bias, the activation, the random numbers and the draw, for binary, one-hot and Gaussian units.

use std::f32::consts::TAU;
use std::ops::Range;

use burn::tensor::{DType, Device, TensorData};
use burn_rbm_kernels::Noise;
use cubecl::prelude::*;

use crate::launch::queue;
use crate::noise::{Key, key, state, uniform};
use crate::tile::at;

type Matrix = burn::Tensor<2>;

/// 1 where the number from `noise` is below the probability, else 0.
pub fn bernoulli(probs: &Matrix, noise: Noise) -> Matrix {
    let dims = probs.dims();
    let [states] = queue("bernoulli", &[probs], [dims], move |launch| {
        bernoulli_kernel::launch(
            launch.client(),
            launch.cubes_for(dims[0] * dims[1]),
            launch.threads(),
            launch.input(0),
            launch.output(0),
            key(noise),
        );
    });
    states
}

/// A draw from `σ(scale·inputs + bias)`.
pub fn draw(inputs: &Matrix, scale: f32, bias: &Matrix, noise: Noise) -> Matrix {
    let dims = inputs.dims();
    assert_eq!(bias.dims(), [1, dims[1]]);
    let [states] = queue("draw", &[inputs, bias], [dims], move |launch| {
        draw_kernel::launch(
            launch.client(),
            launch.cubes_for(dims[0] * dims[1]),
            launch.threads(),
            launch.input(0),
            launch.input(1),
            launch.output(0),
            scale,
            key(noise),
        );
    });
    states
}

/// What [`grouped_draw`] takes for a layer of this `width`: each variable's first unit, above the number
/// of its levels. That is 0 for a binary unit, which each unit between the `groups` is.
pub fn variables(groups: &[Range<usize>], width: usize, device: &Device) -> Matrix {
    let mut groups = groups.iter().peekable();
    let (mut firsts, mut sizes) = (Vec::new(), Vec::new());
    let mut unit = 0;
    while unit < width {
        let size = groups
            .next_if(|group| group.start == unit)
            .map_or(0, Range::len);
        firsts.push(unit as f32);
        sizes.push(size as f32);
        unit += size.max(1);
    }
    assert!(width <= 1 << f32::MANTISSA_DIGITS);
    let dims = [2, firsts.len()];
    Matrix::from_data(
        TensorData::new([firsts, sizes].concat(), dims),
        (device, DType::F32),
    )
}

/// [`draw`], but exactly one unit of each group, by the number for the group's first column.
pub fn grouped_draw(
    inputs: &Matrix,
    scale: f32,
    bias: &Matrix,
    variables: &Matrix,
    noise: Noise,
) -> Matrix {
    let dims = inputs.dims();
    assert_eq!(bias.dims(), [1, dims[1]]);
    let count = dims[0] * variables.dims()[1];
    let [states] = queue(
        "grouped_draw",
        &[inputs, bias, variables],
        [dims],
        move |launch| {
            grouped_draw_kernel::launch(
                launch.client(),
                launch.cubes_for(count),
                launch.threads(),
                launch.input(0),
                launch.input(1),
                launch.input(2),
                launch.output(0),
                scale,
                key(noise),
            );
        },
    );
    states
}

/// `(inputs + shift) · scale`, plus normal noise with each column's deviation.
pub fn normal_draw(
    inputs: &Matrix,
    [shift, scale, deviations]: [&Matrix; 3],
    noise: Noise,
) -> Matrix {
    let dims = inputs.dims();
    let operands = [inputs, shift, scale, deviations];
    assert!(operands[1..].iter().all(|row| row.dims() == [1, dims[1]]));
    let [radii, turns] = noise.polar();
    let [values] = queue("normal_draw", &operands, [dims], move |launch| {
        normal_draw_kernel::launch(
            launch.client(),
            launch.cubes_for(dims[0] * dims[1]),
            launch.threads(),
            launch.input(0),
            launch.input(1),
            launch.input(2),
            launch.input(3),
            launch.output(0),
            key(radii),
            key(turns),
        );
    });
    values
}

#[cube]
pub(crate) fn logistic(input: f32) -> f32 {
    1.0f32 / (1.0f32 + (-input).exp())
}

/// This thread's row and column. The row may be beyond the last.
#[cube]
pub(crate) fn cell(columns: usize) -> (usize, usize) {
    (ABSOLUTE_POS / columns, ABSOLUTE_POS % columns)
}

#[cube]
fn logit(inputs: &Tensor<f32>, scale: f32, bias: &Tensor<f32>, row: usize, column: usize) -> f32 {
    scale * at(inputs, row, column) + at(bias, 0usize, column)
}

#[cube(launch)]
fn bernoulli_kernel(probs: &Tensor<f32>, states: &mut Tensor<f32>, key: Key) {
    let (row, column) = cell(probs.shape(1));
    if row < probs.shape(0) {
        states[ABSOLUTE_POS] = state(at(probs, row, column), &key, row, column);
    }
}

#[cube(launch)]
fn draw_kernel(
    inputs: &Tensor<f32>,
    bias: &Tensor<f32>,
    states: &mut Tensor<f32>,
    scale: f32,
    key: Key,
) {
    let (row, column) = cell(inputs.shape(1));
    if row < inputs.shape(0) {
        let probability = logistic(logit(inputs, scale, bias, row, column));
        states[ABSOLUTE_POS] = state(probability, &key, row, column);
    }
}

#[cube(launch)]
fn grouped_draw_kernel(
    inputs: &Tensor<f32>,
    bias: &Tensor<f32>,
    variables: &Tensor<f32>,
    states: &mut Tensor<f32>,
    scale: f32,
    key: Key,
) {
    let (row, variable) = cell(variables.shape(1));
    if row >= inputs.shape(0) {
        terminate!();
    }
    let first = usize::cast_from(at(variables, 0usize, variable));
    let end = first + usize::cast_from(at(variables, 1usize, variable));
    let out = row * inputs.shape(1);
    let mut largest = logit(inputs, scale, bias, row, first);
    if end == first {
        states[out + first] = state(logistic(largest), &key, row, first);
        terminate!();
    }
    for unit in first..end {
        largest = largest.max(logit(inputs, scale, bias, row, unit));
    }
    let mut sum = 0.0f32;
    for unit in first..end {
        sum += (logit(inputs, scale, bias, row, unit) - largest).exp();
    }
    let bound = uniform(&key, row, first) * sum;
    let mut chosen = first;
    let mut below = 0.0f32;
    for unit in first..end - 1 {
        below += (logit(inputs, scale, bias, row, unit) - largest).exp();
        chosen += usize::cast_from(below <= bound);
    }
    for unit in first..end {
        states[out + unit] = select(unit == chosen, 1.0f32, 0.0f32);
    }
}

/// It is the Box–Muller transform of the CPU's kernel.
#[cube(launch)]
fn normal_draw_kernel(
    inputs: &Tensor<f32>,
    shift: &Tensor<f32>,
    scale: &Tensor<f32>,
    deviations: &Tensor<f32>,
    values: &mut Tensor<f32>,
    radii: Key,
    turns: Key,
) {
    let (row, column) = cell(inputs.shape(1));
    if row < inputs.shape(0) {
        // A GPU's logarithm of 1 may be a little above zero.
        let radius = (2.0f32 * (1.0f32 - uniform(&radii, row, column)).ln().abs()).sqrt();
        // Its cosine is accurate only from −π to π.
        let cosine = -((uniform(&turns, row, column) - 0.5f32) * TAU).cos();
        let mean = logit(inputs, 1.0f32, shift, row, column) * at(scale, 0usize, column);
        values[ABSOLUTE_POS] = mean + at(deviations, 0usize, column) * radius * cosine;
    }
}
