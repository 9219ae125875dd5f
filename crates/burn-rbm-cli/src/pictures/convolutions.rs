//! The lowest filters of a convolutional model.

use anyhow::Result;
use burn_rbm::{ModelFile, PixelOrder, Window};

use super::canvas::Canvas;

/// A filter is enlarged by a whole factor, up to about this many pixels a side.
const SIDE: usize = 80;
const GAP: usize = 4;

/// The first `count` filters, each scaled by itself. Three channels are drawn as red, green and blue, and
/// any other number side by side. The number of filters comes with the picture.
pub(super) fn convolutions_png(
    model: &ModelFile,
    window: Window,
    count: usize,
) -> Result<(Vec<u8>, usize)> {
    let weights: Vec<f32> = model.model().filters().transpose().try_into_vec_as()?;
    let (size, channels) = (window.size(), window.input().channels);
    let filters = Vec::from_iter(weights.chunks_exact(channels * size * size).take(count));
    let tiles = if channels == 3 { 1 } else { channels };
    let zoom = (SIDE / (size * tiles.isqrt())).max(1);
    let cell = [size * zoom + GAP, tiles * size * zoom + GAP];
    let across = (filters.len() as f64 / tiles as f64).sqrt().ceil() as usize;
    let mut canvas = Canvas::white([
        filters.len().div_ceil(across) * cell[0] + GAP,
        across * cell[1] + GAP,
    ])?;
    for (index, filter) in filters.iter().enumerate() {
        let peak = filter
            .iter()
            .fold(f32::MIN_POSITIVE, |peak, weight| peak.max(weight.abs()));
        for place in 0..tiles * size * size {
            let (tile, pixel) = (place / (size * size), place % (size * size));
            let (y, x) = match model.pixel_order() {
                PixelOrder::ByColumn => (pixel % size, pixel / size),
                _ => (pixel / size, pixel % size),
            };
            let stride = if channels == 3 { size * size } else { 0 };
            let colour = [0, 1, 2]
                .map(|part| (127.5 * (1.0 + filter[place + part * stride] / peak)).round() as u8);
            let corner = [
                index / across * cell[0] + y * zoom,
                index % across * cell[1] + (tile * size + x) * zoom,
            ];
            canvas.fill(corner.map(|place| place + GAP), [zoom; 2], colour);
        }
    }
    Ok((canvas.png()?, filters.len()))
}
