//! Products with the weights, alone or with the activation of binary units.

use burn_rbm_kernels::Noise;
use cubecl::prelude::*;

use crate::draws::logistic;
use crate::launch::queue;
use crate::noise::{Key, key, state};
use crate::tile::{Factor, Grain, Tiling, add_product, at, place, zero_sums};

type Matrix = burn::Tensor<2>;

/// The right factor of a product.
#[derive(Clone, Copy, Debug)]
pub enum Right<'a> {
    /// As it is.
    Plain(&'a Matrix),
    /// Its transpose.
    Transposed(&'a Matrix),
}

/// What becomes of the product.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Ending {
    Product,
    Probs,
    States,
    All,
}

/// `rows · weights`.
pub fn product(rows: &Matrix, weights: Right<'_>) -> Matrix {
    let [product] = launch(Ending::Product, rows, weights, None, Noise::new(0));
    product
}

/// `σ(rows · weights + bias)`.
pub fn product_logistic(rows: &Matrix, weights: Right<'_>, bias: &Matrix) -> Matrix {
    let [probs] = launch(Ending::Probs, rows, weights, Some(bias), Noise::new(0));
    probs
}

/// A draw from those probabilities.
pub fn product_draw(rows: &Matrix, weights: Right<'_>, bias: &Matrix, noise: Noise) -> Matrix {
    let [states] = launch(Ending::States, rows, weights, Some(bias), noise);
    states
}

/// The product, the probabilities and a draw.
pub fn product_logistic_draw(
    rows: &Matrix,
    weights: Right<'_>,
    bias: &Matrix,
    noise: Noise,
) -> [Matrix; 3] {
    launch(Ending::All, rows, weights, Some(bias), noise)
}

fn launch<const OUTPUTS: usize>(
    ending: Ending,
    rows: &Matrix,
    weights: Right<'_>,
    bias: Option<&Matrix>,
    noise: Noise,
) -> [Matrix; OUTPUTS] {
    let (weights, inner) = match weights {
        Right::Plain(weights) => (weights, 0),
        Right::Transposed(weights) => (weights, 1),
    };
    assert_eq!(rows.dims()[1], weights.dims()[inner]);
    let dims = [rows.dims()[0], weights.dims()[1 - inner]];
    assert!(bias.is_none_or(|bias| bias.dims() == [1, dims[1]]));
    let tiling = Tiling::of(dims);
    let inputs = Vec::from_iter([rows, weights].into_iter().chain(bias));
    queue("product", &inputs, [dims; OUTPUTS], move |launch| {
        let left = Factor::transposed(&launch.inputs[0]);
        let right = match inner {
            0 => Factor(launch.inputs[1].clone()),
            _ => Factor::transposed(&launch.inputs[1]),
        };
        product_kernel::launch(
            launch.client(),
            launch.cubes(tiling.tiles(dims)),
            launch.threads(),
            left.argument(),
            right.argument(),
            launch.input(2),
            launch.output(0),
            launch.output(1),
            launch.output(2),
            key(noise),
            [left.grain(), right.grain()],
            tiling,
            ending,
        );
    })
}

#[cube(launch)]
fn product_kernel(
    left: &Tensor<f32>,
    right: &Tensor<f32>,
    bias: &Tensor<f32>,
    first: &mut Tensor<f32>,
    second: &mut Tensor<f32>,
    third: &mut Tensor<f32>,
    key: Key,
    #[comptime] grains: [Grain; 2],
    #[comptime] tiling: Tiling,
    #[comptime] ending: Ending,
) {
    let mut sums = zero_sums(tiling);
    add_product(&mut sums, left, right, 1.0f32, grains, tiling);
    let columns = right.shape(1);
    #[unroll]
    for index in 0..comptime![tiling.reach * tiling.reach] {
        let (row, column) = place(index, columns, tiling);
        if row < left.shape(1) && column < columns {
            let out = row * columns + column;
            if comptime![ending == Ending::Product] {
                first[out] = sums[index];
            } else {
                let probability = logistic(sums[index] + at(bias, 0usize, column));
                if comptime![ending == Ending::Probs] {
                    first[out] = probability;
                } else if comptime![ending == Ending::States] {
                    first[out] = state(probability, &key, row, column);
                } else {
                    first[out] = sums[index];
                    second[out] = probability;
                    third[out] = state(probability, &key, row, column);
                }
            }
        }
    }
}
