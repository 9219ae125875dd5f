//! A hidden unit's weights as pixels: white is positive, black is negative, and grey is zero.

use anyhow::Result;
use burn_rbm::{ModelFile, PixelOrder};

use super::canvas::Canvas;

/// Small pictures are enlarged by a whole factor, up to about this many pixels a side.
const TARGET_SIDE: usize = 900;
const LARGEST_ZOOM: usize = 24;

/// A unit is a tile if the rows are pictures or of a square length, and otherwise a strip.
pub(super) struct Tiles {
    /// Unit after unit.
    weights: Vec<f32>,
    visible: usize,
    /// `[height, width]`, unless they are strips.
    shape: Option<[usize; 2]>,
    order: PixelOrder,
}

impl Tiles {
    pub(super) fn of(model: &ModelFile) -> Result<Self> {
        let weights = model.model().filters().transpose();
        Ok(Self::new(model, weights.try_into_vec_as()?))
    }

    /// Tiles of any rows that are as wide as the model's inputs.
    pub(super) fn new(model: &ModelFile, weights: Vec<f32>) -> Self {
        let [visible, _] = model.model().dims();
        let side = visible.isqrt();
        let square = (side * side == visible
            && model.levels().is_none()
            && model.column_names().is_none_or(|_| side >= 8))
        .then_some([side, side]);
        Self {
            weights,
            visible,
            shape: model.image_shape().or(square),
            order: model.pixel_order(),
        }
    }

    pub(super) fn are_strips(&self) -> bool {
        self.shape.is_none()
    }

    pub(super) fn filters(&self) -> impl Iterator<Item = &[f32]> {
        self.weights.chunks_exact(self.visible)
    }

    /// The size of a unit's largest weight.
    pub(super) fn peak(&self, unit: usize) -> f32 {
        let weights = &self.weights[unit * self.visible..][..self.visible];
        weights
            .iter()
            .fold(f32::MIN_POSITIVE, |peak, weight| peak.max(weight.abs()))
    }

    /// A tile's `[height, width]` in pixels, for a picture of `[down, across]` tiles.
    pub(super) fn size_among(&self, [down, across]: [usize; 2]) -> [usize; 2] {
        let [height, width] = self.shape();
        let zoom = (TARGET_SIDE / (across * width).max(down * height)).clamp(1, LARGEST_ZOOM);
        [height * zoom, width * zoom]
    }

    /// Draws a unit, with a weight of `white` as white.
    pub(super) fn draw(
        &self,
        canvas: &mut Canvas,
        unit: usize,
        white: f32,
        [top, left]: [usize; 2],
        size: [usize; 2],
    ) {
        let [height, width] = self.shape();
        let zoom = size[0] / height;
        let weights = &self.weights[unit * self.visible..][..self.visible];
        for (index, weight) in weights.iter().enumerate() {
            let (y, x) = match self.order {
                PixelOrder::ByColumn => (index % height, index / height),
                _ => (index / width, index % width),
            };
            let grey = (127.5 * (1.0 + weight / white)).round() as u8;
            canvas.fill([top + y * zoom, left + x * zoom], [zoom; 2], [grey; 3]);
        }
    }

    /// A grid of these units, each with the weight that is white in it.
    pub(super) fn grid_png(&self, units: &[(usize, f32)]) -> Result<Vec<u8>> {
        let across = match self.are_strips() {
            true => 1,
            false => (units.len() as f64).sqrt().ceil() as usize,
        };
        let down = units.len().div_ceil(across);
        let size = self.size_among([down, across]);
        let cell = size.map(|side| side + 2);
        let mut canvas = Canvas::white([down * cell[0], across * cell[1]])?;
        for (index, &(unit, white)) in units.iter().enumerate() {
            let corner = [index / across * cell[0] + 1, index % across * cell[1] + 1];
            self.draw(&mut canvas, unit, white, corner, size);
        }
        canvas.png()
    }

    fn shape(&self) -> [usize; 2] {
        self.shape.unwrap_or([1, self.visible])
    }
}
