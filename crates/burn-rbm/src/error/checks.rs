//! The checks that many modules share.

use std::fmt::Display;

use burn::tensor::Device;

use super::{Error, Result};

/// Refuses a setting unless it is `valid`.
pub(crate) fn require(
    valid: bool,
    name: &'static str,
    expected: &'static str,
    value: impl Display,
) -> Result<()> {
    if valid {
        return Ok(());
    }
    Err(Error::Setting {
        name,
        expected,
        value: value.to_string(),
    })
}

/// Refuses a count of zero.
pub(crate) fn require_some(name: &'static str, count: usize) -> Result<()> {
    require(count > 0, name, "at least 1", count)
}

/// Refuses a depth that a model of so many `layers` does not have.
pub(crate) fn require_depth(depth: usize, layers: usize) -> Result<()> {
    let valid = (1..=layers).contains(&depth);
    let found = format_args!("{depth} of {layers}");
    require(valid, "the depth", "from 1 to the number of layers", found)
}

/// Refuses a penalty's weight that is negative, or too large for `f32`.
pub(crate) fn require_strength(name: &'static str, strength: f64) -> Result<()> {
    let valid = strength >= 0.0 && (strength as f32).is_finite();
    require(valid, name, "finite and at least 0", strength)
}

/// Refuses NaN and infinities.
pub(crate) fn require_finite(what: &'static str, values: &[f32]) -> Result<()> {
    if values.iter().all(|value| value.is_finite()) {
        return Ok(());
    }
    Err(Error::NotFinite { what })
}

/// Refuses deviations that cannot be divided by.
pub(crate) fn require_deviations(deviations: &[f32]) -> Result<()> {
    deviations.iter().try_for_each(|&deviation| {
        let valid = deviation > 0.0 && deviation.is_normal();
        require(valid, "a deviation", "finite and above 0", deviation)
    })
}

/// Refuses a size other than the `expected` one.
pub(crate) fn require_size(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected == found {
        return Ok(());
    }
    Err(Error::Shape {
        what,
        expected,
        found,
    })
}

/// Refuses data that is not on the model's device.
pub(crate) fn require_device(data: &Device, model: &Device) -> Result<()> {
    if data == model {
        return Ok(());
    }
    Err(Error::Device {
        data: format!("{data:?}"),
        model: format!("{model:?}"),
    })
}
