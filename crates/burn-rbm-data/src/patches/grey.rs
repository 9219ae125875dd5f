//! One picture, checked and brought to the size at which patches are cut from it.

use image::imageops::{self, FilterType};

use super::decoding::{self, Plane};
use super::moments::normalize;
use super::pages::{Page, PageReader};
use super::{Recipe, Whitening, frequency};
use crate::error::{Parsed, Result, problem};
use crate::{Hint, limits};

/// A picture that holds a patch, and is not flat.
pub(super) struct Grey {
    plane: Plane,
    pub(super) is_shrunk: bool,
}

impl Grey {
    pub(super) fn load<'a>(
        page: Page<'a>,
        reader: &mut PageReader<'a>,
        recipe: &Recipe,
    ) -> Result<Self> {
        let plane = decoding::decode(reader.read(page)?);
        (plane.and_then(|plane| Self::new(plane, recipe))).map_err(|problem| problem.in_file(page))
    }

    fn new(mut plane: Plane, recipe: &Recipe) -> Parsed<Self> {
        let (width, height) = working_shape(plane.dimensions(), recipe)?;
        if !plane.iter().all(|value| value.is_finite()) {
            return Err(problem!("some of its pixels are not finite"));
        }
        let (low, range) = extent(&plane);
        if range == 0.0 {
            return Err(problem!("it is flat: every pixel has the same brightness"));
        }
        // Resizing clips to [0, 1], so this leaves room for its filter to overshoot.
        for value in plane.iter_mut() {
            *value = (0.25 + 0.5 * (f64::from(*value) - low) / range) as f32;
        }
        let is_shrunk = (width, height) != plane.dimensions();
        if is_shrunk {
            plane = imageops::resize(&plane, width, height, FilterType::Lanczos3);
            const ROUNDING: f64 = 1e-5;
            if extent(&plane).1 < ROUNDING {
                return Err(
                    problem!("it is flat once shrunk to {width} × {height} pixels").remedy(
                        "raise",
                        [Hint::MaxSide(None)],
                        "",
                    ),
                );
            }
        }
        Ok(Self { plane, is_shrunk })
    }

    /// The pixels with mean 0 and variance 1, whitened if that is done picture by picture.
    pub(super) fn standardized(self, whitening: Whitening) -> Plane {
        let mut plane = self.plane;
        normalize(&mut plane, |deviation| deviation);
        if whitening == Whitening::Frequency {
            let width = plane.width() as usize;
            frequency::whiten(&mut plane, width);
            normalize(&mut plane, |deviation| deviation);
        }
        plane
    }
}

/// The width and height after any shrinking.
fn working_shape((width, height): (u32, u32), recipe: &Recipe) -> Parsed<(u32, u32)> {
    let size = recipe.size();
    let holds_patch = |width: u32, height: u32| width.min(height) as usize >= size;
    if !holds_patch(width, height) {
        return Err(problem!(
            "at {width} × {height} pixels it is smaller than a patch of {size} × {size}"
        ));
    }
    let longest = f64::from(width.max(height));
    let factor = (recipe.max_side()).map_or(1.0, |side| (side as f64 / longest).min(1.0));
    let [across, down] = [width, height].map(|side| (f64::from(side) * factor).round() as u32);
    if !holds_patch(across, down) {
        return Err(problem!(
            "shrunk from {width} × {height} to {across} × {down} pixels it is smaller than a patch of {size} × {size}"
        ).remedy("raise", [Hint::MaxSide(None)], ""));
    }
    limits::check_working_picture((across, down))?;
    Ok((across, down))
}

/// The lowest value, and how far the highest lies above it.
fn extent(values: &[f32]) -> (f64, f64) {
    let low = f64::from(values.iter().copied().fold(f32::MAX, f32::min));
    let high = f64::from(values.iter().copied().fold(f32::MIN, f32::max));
    (low, high - low)
}
