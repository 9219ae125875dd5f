//! Pixels to draw on.

use anyhow::Result;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, Rgb, RgbImage, imageops};

pub(super) type Colour = [u8; 3];

/// Corners are `[top, left]`, and sizes `[height, width]`.
pub(super) struct Canvas(RgbImage);

impl Canvas {
    pub(super) fn white([height, width]: [usize; 2]) -> Result<Self> {
        let white = Rgb([u8::MAX; 3]);
        let image = RgbImage::from_pixel(width.try_into()?, height.try_into()?, white);
        Ok(Self(image))
    }

    pub(super) fn fill(&mut self, corner: [usize; 2], size: [usize; 2], colour: Colour) {
        let [top, left] = corner.map(|place| place as i64);
        let [height, width] = size.map(|side| side as u32);
        let patch = RgbImage::from_pixel(width, height, Rgb(colour));
        imageops::replace(&mut self.0, &patch, left, top);
    }

    /// Covers this `share` of one pixel, if there is such a pixel.
    pub(super) fn blend(&mut self, [top, left]: [usize; 2], colour: Colour, share: f32) {
        if let Some(Rgb(pixel)) = self.0.get_pixel_mut_checked(left as u32, top as u32) {
            for (own, new) in pixel.iter_mut().zip(colour) {
                *own = ((1.0 - share) * f32::from(*own) + share * f32::from(new)).round() as u8;
            }
        }
    }

    /// It is stored as grey if it has no colour.
    pub(super) fn png(self) -> Result<Vec<u8>> {
        let is_grey = self.0.pixels().all(|&Rgb([r, g, b])| r == g && g == b);
        let image: DynamicImage = match is_grey {
            true => imageops::grayscale(&self.0).into(),
            false => self.0.into(),
        };
        let mut png = Vec::new();
        let encoder =
            PngEncoder::new_with_quality(&mut png, CompressionType::Default, FilterType::Adaptive);
        image.write_with_encoder(encoder)?;
        Ok(png)
    }
}
