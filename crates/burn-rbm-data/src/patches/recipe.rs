//! The settings that say what a patch is.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// How neighbouring pixels are decorrelated.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Whitening {
    /// Each picture is filtered by f·exp(−(f/0.4)⁴), with f in cycles a pixel.
    #[default]
    Frequency,
    /// The patches are multiplied by the inverse square root of their covariance, before contrast
    /// scaling.
    Zca,
    /// They are not.
    None,
}

impl fmt::Display for Whitening {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Frequency => "frequency",
            Self::Zca => "zca",
            Self::None => "none",
        })
    }
}

/// How pictures become patches, before anything is fitted.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Recipe {
    size: usize,
    whitening: Whitening,
    zca_epsilon: f32,
    contrast: Option<f32>,
    max_side: Option<usize>,
}

impl Default for Recipe {
    /// Patches of 14 × 14, whitened by frequency, with a contrast of 0.3 and a longest side of 512.
    fn default() -> Self {
        Self {
            size: 14,
            whitening: Whitening::default(),
            zca_epsilon: 0.01,
            contrast: Some(0.3),
            max_side: Some(512),
        }
    }
}

impl Recipe {
    /// The default recipe for patches of `size` × `size` pixels, from 2 to 1024.
    pub fn new(size: usize) -> Result<Self> {
        if !(2..=1024).contains(&size) {
            return Err(Error::setting(
                "size",
                format!("must be from 2 to 1024, not {size}"),
            ));
        }
        Ok(Self {
            size,
            ..Self::default()
        })
    }

    /// Chooses the whitening.
    pub fn with_whitening(self, whitening: Whitening) -> Self {
        Self { whitening, ..self }
    }

    /// Adds this share of the mean eigenvalue to each one before ZCA, 0.01 by default. It bounds
    /// the gain in directions that hold only noise.
    pub fn with_zca_epsilon(self, zca_epsilon: f32) -> Result<Self> {
        if !(1e-6..=1e6).contains(&zca_epsilon) {
            let problem = format!("must be from 1e-6 to 1e6, not {zca_epsilon}");
            return Err(Error::setting("zca_epsilon", problem));
        }
        Ok(Self {
            zca_epsilon,
            ..self
        })
    }

    /// Divides each patch by its standard deviation plus this, or with `None` by nothing. A whole
    /// picture has a standard deviation of 1.
    pub fn with_contrast(self, contrast: Option<f32>) -> Result<Self> {
        match contrast {
            Some(offset) if !(1e-6..=1e6).contains(&offset) => Err(Error::setting(
                "contrast",
                format!("must be from 1e-6 to 1e6, or none, not {offset}"),
            )),
            _ => Ok(Self { contrast, ..self }),
        }
    }

    /// Shrinks a picture with a longer side than this, or with `None` no picture.
    pub fn with_max_side(self, max_side: Option<usize>) -> Result<Self> {
        match max_side {
            Some(side) if side < self.size => Err(Error::setting(
                "max_side",
                format!(
                    "must be at least the patches' size of {}, not {side}",
                    self.size
                ),
            )),
            _ => Ok(Self { max_side, ..self }),
        }
    }

    /// The side of a patch, in pixels.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The whitening.
    pub fn whitening(&self) -> Whitening {
        self.whitening
    }

    /// What ZCA adds to each eigenvalue, as a share of their mean.
    pub fn zca_epsilon(&self) -> f32 {
        self.zca_epsilon
    }

    /// What is added to a patch's standard deviation before the patch is divided by it.
    pub fn contrast(&self) -> Option<f32> {
        self.contrast
    }

    /// The side to which longer pictures are shrunk.
    pub fn max_side(&self) -> Option<usize> {
        self.max_side
    }

    pub(super) fn pixels(&self) -> usize {
        self.size * self.size
    }
}
