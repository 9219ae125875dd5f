//! The weights as a picture: white is positive, black is negative, and grey is zero.

use anyhow::Result;
use burn_rbm::{ModelFile, PixelOrder};

pub(crate) const DEFAULT_FILTERS: usize = 100;

/// Small pictures are enlarged by a whole factor, up to about this many pixels a side.
const TARGET_SIDE: usize = 900;
const LARGEST_ZOOM: usize = 24;

/// The `count` hidden units with the largest weights, largest first, each scaled by itself.
/// A unit is a tile if the rows are pictures or of a square length, and otherwise a strip.
pub(crate) fn filters_png(model: &ModelFile, count: usize) -> Result<Vec<u8>> {
    let [visible, _] = model.model().dims();
    let weights = model.model().rbm().weight().narrow(0, 0, visible);
    let weights: Vec<f32> = weights.transpose().try_into_vec_as()?;
    let norm = |filter: &[f32]| filter.iter().map(|weight| weight * weight).sum::<f32>();
    let mut filters: Vec<_> = weights
        .chunks_exact(visible)
        .map(|filter| (norm(filter), filter))
        .collect();
    filters.sort_by(|a, b| b.0.total_cmp(&a.0));
    filters.truncate(count);

    let side = visible.isqrt();
    let square = (side * side == visible
        && model.levels().is_none()
        && model.column_names().is_none_or(|_| side >= 8))
    .then_some([side, side]);
    let ([height, width], across) = match model.image_shape().or(square) {
        Some(shape) => (shape, (filters.len() as f64).sqrt().ceil() as usize),
        None => ([1, visible], 1),
    };
    let down = filters.len().div_ceil(across);
    let zoom = (TARGET_SIDE / (across * width).max(down * height)).clamp(1, LARGEST_ZOOM);
    let cell = [height * zoom + 2, width * zoom + 2];
    let (picture_height, picture_width) = (down * cell[0], across * cell[1]);

    let mut pixels = vec![u8::MAX; picture_height * picture_width];
    for (index, (_, filter)) in filters.iter().enumerate() {
        let largest = filter.iter().fold(f32::MIN_POSITIVE, |largest, weight| {
            largest.max(weight.abs())
        });
        let (top, left) = (index / across * cell[0] + 1, index % across * cell[1] + 1);
        for y in 0..height * zoom {
            for x in 0..width * zoom {
                let weight = filter[match model.pixel_order() {
                    PixelOrder::ByColumn => x / zoom * height + y / zoom,
                    _ => y / zoom * width + x / zoom,
                }];
                pixels[(top + y) * picture_width + left + x] =
                    (127.5 * (1.0 + weight / largest)).round() as u8;
            }
        }
    }

    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(
        &mut png,
        picture_width.try_into()?,
        picture_height.try_into()?,
    );
    encoder.set_color(png::ColorType::Grayscale);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    Ok(png)
}
