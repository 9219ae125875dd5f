//! Pictures to patches.

mod files;
mod pictures;
mod recipes;

use std::path::Path;

use burn_rbm_data::Result;
use burn_rbm_data::patches::{Patches, Pictures, Recipe, Sampling, Whitening};
use image::GrayImage;
use tempfile::TempDir;

/// Noise in which neighbours are correlated.
fn texture(width: u32, height: u32, seed: u32) -> GrayImage {
    let noise = |x: u32, y: u32| {
        let mix = |bits: u32| (bits ^ (bits >> 15)).wrapping_mul(0x2c1b_3c6d);
        mix(mix(mix(x + (y << 12) + (seed << 24)))) >> 24
    };
    GrayImage::from_fn(width, height, |x, y| {
        [((2 * noise(x, y) + noise(x + 1, y) + noise(x, y + 1)) / 4) as u8].into()
    })
}

fn folder_with(pictures: &[(&str, GrayImage)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, picture) in pictures {
        picture.save(folder.path().join(name)).unwrap();
    }
    folder
}

fn recipe(size: usize) -> Recipe {
    Recipe::new(size).unwrap()
}

/// Patches that are the pixels, but for their mean and one overall scale.
fn plain(size: usize) -> Recipe {
    (recipe(size)
        .with_whitening(Whitening::None)
        .with_contrast(None))
    .unwrap()
}

fn fit(input: impl AsRef<Path>, recipe: Recipe, count: usize) -> Result<Patches> {
    recipe.fit(&Pictures::find([input.as_ref()])?, Sampling::new(count))
}

fn deviation(values: &[f32]) -> f32 {
    let squares: f64 = values.iter().map(|&value| f64::from(value).powi(2)).sum();
    (squares / values.len() as f64).sqrt() as f32
}

/// With mean 0 and variance 1.
fn standardized(values: impl IntoIterator<Item = impl Into<f32>>) -> Vec<f32> {
    let values = Vec::from_iter(values.into_iter().map(Into::into));
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    let values = Vec::from_iter(values.iter().map(|value| value - mean));
    let deviation = deviation(&values);
    values.iter().map(|value| value / deviation).collect()
}

#[track_caller]
fn assert_close(found: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        let error = (found - expected).abs();
        assert!(error <= tolerance, "value {index}: {found}, not {expected}");
    }
}
