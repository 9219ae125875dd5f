//! The data that the examples share. Run one with
//! `cargo run --release -p burn-rbm-examples --example features`.

use burn_rbm::burn::Tensor;
use burn_rbm::burn::tensor::{Device, TensorData};

/// The pixels of a picture from [`bars`].
pub const PIXELS: usize = SIDE * SIDE;
const SIDE: usize = 6;

/// Pictures of one bar each, and their classes: 0 if it is horizontal and 1 if it is vertical.
/// No linear classifier on the pixels can tell the two apart.
pub fn bars(rows: usize, device: &Device) -> (Tensor<2>, Vec<usize>) {
    let classes: Vec<usize> = (0..rows).map(|row| row / SIDE % 2).collect();
    let pixels = (0..rows * PIXELS).map(|index| {
        let (row, pixel) = (index / PIXELS, index % PIXELS);
        f32::from([pixel / SIDE, pixel % SIDE][classes[row]] == row % SIDE)
    });
    let pictures = TensorData::new(pixels.collect(), [rows, PIXELS]);
    (Tensor::from_data(pictures, device), classes)
}

/// Runs the README's program as a test.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;
