//! The mean and the variance of each unit's column.

use std::iter::zip;

use burn::tensor::Device;

use super::{Units, Values, VisibleLayer};
use crate::examples::with_values;
use crate::{Examples, Result};

/// A column is constant if its deviation is below this share of its mean, or below the other.
const RESOLUTION: f64 = 4.0 * f32::EPSILON as f64;
const SMALLEST_DEVIATION: f64 = 1e-30;

#[derive(Clone, Copy, Default)]
pub(super) struct Moments {
    /// Those that have a value.
    pub(super) rows: f64,
    pub(super) mean: f64,
    /// Found only for a layer with Gaussian units.
    pub(super) variance: f64,
}

impl Moments {
    /// The least deviation that is not lost in rounding.
    pub(super) fn resolution(self) -> f64 {
        SMALLEST_DEVIATION.max(RESOLUTION * self.mean.abs())
    }

    pub(super) fn is_constant(self) -> bool {
        self.variance.sqrt() < self.resolution()
    }

    /// Welford's update, which loses no digits to a large mean and gives 0 for a constant.
    fn add(&mut self, value: f64) {
        self.rows += 1.0;
        let (offset, share) = (value - self.mean, self.rows.recip());
        self.mean += offset * share;
        self.variance += (offset * (value - self.mean) - self.variance) * share;
    }
}

/// For a layer with Gaussian units, whether each unit's column varies by no more than rounding.
pub(crate) fn constant_columns(
    layer: &VisibleLayer,
    data: &dyn Examples,
    device: &Device,
) -> Result<Vec<bool>> {
    let moments = moments(layer, data, device)?;
    Ok(moments.into_iter().map(Moments::is_constant).collect())
}

pub(super) fn moments(
    layer: &VisibleLayer,
    data: &dyn Examples,
    device: &Device,
) -> Result<Vec<Moments>> {
    let (width, sums_serve) = (
        layer.width(),
        !layer.has(Units::Gaussian) && !data.has_gaps(),
    );
    let (mut sums, mut moments) = (vec![0.0; width], vec![Moments::default(); width]);
    for chunk in layer.checked_chunks(data, Values::Partial, 0, device)? {
        with_values(chunk?, |values| {
            for row in values.chunks_exact(width) {
                if sums_serve {
                    zip(&mut sums, row).for_each(|(sum, &value)| *sum += f64::from(value));
                } else {
                    let known = zip(&mut moments, row).filter(|(_, value)| !value.is_nan());
                    known.for_each(|(moments, &value)| moments.add(value.into()));
                }
            }
        });
    }
    if sums_serve {
        let rows = data.dims()[0] as f64;
        for (moments, sum) in zip(&mut moments, sums) {
            (moments.rows, moments.mean) = (rows, sum / rows);
        }
    }
    Ok(moments)
}
