//! The portable form's draws against the kernels' random numbers.

use burn::tensor::Device;
use burn_rbm_kernels::{Noise, Thinning};

use super::uniforms::Uniforms;
use super::{Portable, Primitives};
use crate::tensors::values;
use crate::testing::{Plain, assert_close};

on_every_backend!(
    the_uniforms_are_the_kernels_to_the_bit,
    a_draw_compares_its_probability_with_its_uniform,
);

fn the_uniforms_are_the_kernels_to_the_bit(device: &Device) {
    let uniforms = Uniforms::new(device);
    for dims in [[1, 1], [1, 8], [37, 1], [37, 13], [300, 256]] {
        // The keys' halves are on both sides of 2^31.
        for noise in (0..6).map(Noise::new) {
            assert_eq!(values(uniforms.of(noise, dims)), noise.uniforms(dims));
        }
    }
}

/// The inputs come from a product, since a GPU may draw in the product's kernel.
fn a_draw_compares_its_probability_with_its_uniform(device: &Device) {
    let (ops, noise, dims) = (Portable::new(device), Noise::new(5), [9, 12]);
    let (rows, weights) = (
        Plain::binary(0, [9, 8], 0.5),
        Plain::signed(1, [8, 12], 1.0),
    );
    // The first two units are so far out that an exponential overflows.
    let bias = Plain::from_fn([1, 12], |_, unit| match unit {
        0 => -200.0,
        1 => 200.0,
        _ => unit as f64 / 8.0 - 0.75,
    });
    let (inputs, uniforms) = (rows.times(&weights), Plain::uniform(5, dims));
    let probs = |scale: f64| {
        (inputs.map(|input| scale * input).plus(&bias, 1.0)).map(|sum| 1.0 / (1.0 + (-sum).exp()))
    };
    let drawn = |probs: Plain| uniforms.plus(&probs, -1.0).map(|gap| f64::from(gap < 0.0));
    let thinned = Plain::from_fn(dims, |row, column| {
        if uniforms.at(row, column) < 0.75 {
            2.0 * inputs.at(row, column)
        } else {
            -3.0
        }
    });

    let thinning = Thinning {
        keep: 0.75,
        scale: 2.0,
        fill: -3.0,
        noise,
    };
    let [rows, weights, biases] = [&rows, &weights, &bias].map(|plain| plain.tensor(device));
    let up = || ops.up(&rows, &weights);
    let [means, states] = ops.logistic_and_draw(up(), &biases, noise);
    for (found, expected) in [
        (ops.bernoulli(&means, noise), drawn(probs(1.0))),
        (means, probs(1.0)),
        (states, drawn(probs(1.0))),
        (ops.draw(up(), 0.25, &biases, noise), drawn(probs(0.25))),
        (ops.thin(&up(), thinning), thinned),
    ] {
        assert_close(&values(found), &expected.values, 1e-3);
    }
}
