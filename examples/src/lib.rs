//! The data that the examples share. Run one with
//! `cargo run --release -p burn-rbm-examples --example features`.

use std::sync::Arc;

use burn_rbm::burn::Tensor;
use burn_rbm::burn::data::dataloader::batcher::Batcher;
use burn_rbm::burn::data::dataloader::{DataLoader, DataLoaderBuilder};
use burn_rbm::burn::data::dataset::InMemDataset;
use burn_rbm::burn::tensor::{Device, Int, TensorData};

/// The pixels of a picture from [`bars`].
pub const PIXELS: usize = SIDE * SIDE;
const SIDE: usize = 6;

/// The rows of a batch from [`bar_loader`].
pub const BATCH_SIZE: usize = 24;

/// Pictures of one bar each, and their classes: 0 if it is horizontal and 1 if it is vertical.
/// No linear classifier on the pixels can tell the two apart.
pub fn bars(rows: usize, device: &Device) -> (Tensor<2>, Vec<usize>) {
    numbered_bars(&Vec::from_iter(0..rows), device)
}

fn numbered_bars(numbers: &[usize], device: &Device) -> (Tensor<2>, Vec<usize>) {
    let class = |number: usize| number / SIDE % 2;
    let pixels = numbers.iter().flat_map(|&number| {
        (0..PIXELS).map(move |pixel| {
            f32::from([pixel / SIDE, pixel % SIDE][class(number)] == number % SIDE)
        })
    });
    let pictures = TensorData::new(pixels.collect(), [numbers.len(), PIXELS]);
    (
        Tensor::from_data(pictures, device),
        numbers.iter().copied().map(class).collect(),
    )
}

/// A batch of [`bars`], as a pipeline of your own would have it.
#[derive(Clone, Debug)]
pub struct BarBatch {
    /// `[rows, PIXELS]`.
    pub pictures: Tensor<2>,
    /// `[rows]`.
    pub classes: Tensor<1, Int>,
}

struct BarBatcher;

impl Batcher<usize, BarBatch> for BarBatcher {
    fn batch(&self, numbers: Vec<usize>, device: &Device) -> BarBatch {
        let (pictures, classes) = numbered_bars(&numbers, device);
        let classes = Vec::from_iter(classes.into_iter().map(|class| class as i32));
        let classes = Tensor::from_ints(&classes[..], device);
        BarBatch { pictures, classes }
    }
}

/// A shuffling loader of so many [`bars`].
pub fn bar_loader(rows: usize, device: &Device) -> Arc<dyn DataLoader<BarBatch>> {
    let builder = DataLoaderBuilder::new(BarBatcher)
        .batch_size(BATCH_SIZE)
        .shuffle(0);
    builder
        .set_device(device.clone())
        .build(InMemDataset::new((0..rows).collect()))
}

/// Runs the README's program as a test.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;
