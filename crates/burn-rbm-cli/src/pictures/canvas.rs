//! Pixels to draw on.

use anyhow::Result;

pub(super) type Colour = [u8; 3];

pub(super) struct Canvas {
    /// `[height, width]`.
    size: [usize; 2],
    pixels: Vec<Colour>,
}

impl Canvas {
    pub(super) fn white(size: [usize; 2]) -> Self {
        Self {
            size,
            pixels: vec![[u8::MAX; 3]; size[0] * size[1]],
        }
    }

    pub(super) fn fill(&mut self, [top, left]: [usize; 2], size: [usize; 2], colour: Colour) {
        for line in self
            .pixels
            .chunks_exact_mut(self.size[1])
            .skip(top)
            .take(size[0])
        {
            (line.iter_mut().skip(left).take(size[1])).for_each(|pixel| *pixel = colour);
        }
    }

    /// It is stored as grey if it has no colour.
    pub(super) fn png(&self) -> Result<Vec<u8>> {
        let is_grey = self.pixels.iter().all(|&[r, g, b]| r == g && g == b);
        let (kind, bytes) = match is_grey {
            true => (
                png::ColorType::Grayscale,
                self.pixels.iter().map(|pixel| pixel[0]).collect(),
            ),
            false => (png::ColorType::Rgb, self.pixels.concat()),
        };
        let mut png = Vec::new();
        let mut encoder =
            png::Encoder::new(&mut png, self.size[1].try_into()?, self.size[0].try_into()?);
        encoder.set_color(kind);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&bytes)?;
        writer.finish()?;
        Ok(png)
    }
}
