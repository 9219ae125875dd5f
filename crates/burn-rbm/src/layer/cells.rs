//! Formulas that are computed on the host, a value at a time, since no tensor operation gives them.

use burn::Tensor;
use burn_rbm_kernels::{Draws, Noise};

use crate::tensors::{tensor, values};

/// The children of a layer's key that these types draw with. The others use the key itself and its
/// first few children.
pub(super) const ORDINAL_KEY: u64 = u64::MAX;
pub(super) const COUNT_KEY: u64 = u64::MAX - 1;

/// A draw for each of the `parameters`. `draw` is told the column.
pub(super) fn draw_each(
    parameters: Tensor<2>,
    noise: Noise,
    draw: impl Fn(&mut Draws, usize, f32) -> f32,
) -> Tensor<2> {
    let dims = parameters.dims();
    let mut cells = values(parameters.clone());
    for (index, cell) in (noise.first_row() * dims[1]..).zip(&mut cells) {
        *cell = draw(&mut Draws::new(noise, index), index % dims[1], *cell);
    }
    tensor(cells, dims, &parameters.device()).cast(parameters.dtype())
}

/// For each row, the sum of a `term` of each column and value. It has no gradient.
pub(super) fn sum_each(states: Tensor<2>, term: impl Fn(usize, f32) -> f64) -> Tensor<1> {
    let [rows, width] = states.dims();
    let sum = |row: &[f32]| {
        let terms = row.iter().enumerate();
        terms.map(|(unit, &value)| term(unit, value)).sum::<f64>() as f32
    };
    let sums = values(states.clone()).chunks(width).map(sum).collect();
    tensor(sums, [rows], &states.device()).cast(states.dtype())
}
