//! A grid of rows that a model has drawn.

use anyhow::Result;
use burn_rbm::ModelFile;

use super::tiles::Tiles;

/// Black is 0 and white is 1; with other units than binary ones, they are the least and the greatest value.
pub(crate) fn samples_png(model: &ModelFile, mut values: Vec<f32>) -> Result<Vec<u8>> {
    let [low, high] = match model.model().input_layer().has_only_probabilities() {
        true => [0.0, 1.0],
        false => {
            [f32::min, f32::max].map(|end| values.iter().copied().reduce(end).unwrap_or_default())
        }
    };
    (values.iter_mut()).for_each(|value| *value = 2.0 * (*value - low) / (high - low) - 1.0);
    let rows = values.len() / model.model().dims()[0];
    Tiles::new(model, values).grid_png(&Vec::from_iter((0..rows).map(|row| (row, 1.0))))
}
