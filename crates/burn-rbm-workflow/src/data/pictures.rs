//! The pictures that rows are.

use std::fmt;
use std::str::FromStr;

use burn_rbm::{ChannelOrder, ModelFile, PictureShape};
use burn_rbm_data::{Dataset, PixelOrder};

use super::Input;
use crate::declaration::forms::as_text;
use crate::error::{DataError, Result, SettingError};

/// The axes of one picture in a row, slowest first. It is parsed from `28x28`, `32x32x3` or `3x32x32`.
#[derive(Clone, Debug, PartialEq)]
pub struct ImageShape(pub(super) Vec<usize>);

as_text!(ImageShape);

impl FromStr for ImageShape {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        let axis = |text: &str| {
            text.trim()
                .parse()
                .ok()
                .filter(|&length: &usize| length > 0)
        };
        let axes: Option<Vec<_>> = text.split(['x', 'X', '×', ',']).map(axis).collect();
        let axes = axes.filter(|axes| matches!(axes.len(), 2 | 3));
        axes.map(Self).ok_or_else(|| {
            SettingError::malformed(text, "a shape such as 28x28, 32x32x3 or 3x32x32")
        })
    }
}

impl fmt::Display for ImageShape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&Vec::from_iter(self.0.iter().map(usize::to_string)).join("x"))
    }
}

impl ImageShape {
    /// That of the pictures that the model in `file` takes, if it is known.
    pub(super) fn of_model(file: &ModelFile) -> Option<Self> {
        let Some(window) = file.model().windows().first().copied() else {
            return file.image_shape().map(|shape| Self(shape.into()));
        };
        let PictureShape {
            channels,
            height,
            width,
            order,
        } = window.input();
        Some(Self(match (channels, order) {
            (1, _) => vec![height, width],
            (_, ChannelOrder::First) => vec![channels, height, width],
            (_, ChannelOrder::Last) => vec![height, width, channels],
        }))
    }
}

/// The channels are the shorter of the first and the last axis.
fn shape_of(dataset: &Dataset) -> Option<PictureShape> {
    if let Some([height, width]) = dataset.image_shape() {
        return Some(match dataset.pixel_order() {
            PixelOrder::ByColumn => PictureShape::grey(width, height),
            _ => PictureShape::grey(height, width),
        });
    }
    let [first, middle, last] = dataset.colour_shape()?;
    Some(match first < last {
        true => PictureShape {
            channels: first,
            height: middle,
            width: last,
            order: ChannelOrder::First,
        },
        false => PictureShape {
            channels: last,
            height: first,
            width: middle,
            order: ChannelOrder::Last,
        },
    })
}

impl Input {
    /// For convolutions. Rows of a square length are grey squares, unless their shape is known.
    pub(crate) fn into_pictures(mut self) -> Result<Self> {
        let side = self.dataset.matrix().columns().isqrt();
        if shape_of(&self.dataset).is_none() && side * side == self.dataset.matrix().columns() {
            self.dataset = self.dataset.with_example_shape(&[side, side])?;
        }
        self.picture_shape()?;
        Ok(self)
    }

    pub(crate) fn picture_shape(&self) -> Result<PictureShape> {
        let (data, columns) = (self.name().to_owned(), self.dataset.matrix().columns());
        Ok(shape_of(&self.dataset).ok_or(DataError::NoPictures { data, columns })?)
    }

    /// Refuses pictures of another shape than a convolutional model's, even if they hold as many values.
    pub(super) fn require_pictures_of(&self, file: &ModelFile) -> Result<(), DataError> {
        let wanted = file.model().windows().first().map(|window| window.input());
        match shape_of(&self.dataset).zip(wanted) {
            Some((found, expected)) if found != expected => Err(DataError::OtherPictures {
                data: self.name().to_owned(),
                found,
                expected,
            }),
            _ => Ok(()),
        }
    }
}
