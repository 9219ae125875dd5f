//! The parts of the library that an error can name.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The kind of a [`Model`](crate::Model).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ModelKind {
    /// An [`Rbm`](crate::Rbm).
    Rbm,
    /// A [`ClassRbm`](crate::ClassRbm).
    ClassRbm,
    /// A [`Dbn`](crate::Dbn).
    Dbn,
    /// An [`Encoder`](crate::Encoder).
    Encoder,
    /// A [`DeepClassifier`](crate::DeepClassifier).
    DeepClassifier,
    /// An [`Autoencoder`](crate::Autoencoder).
    Autoencoder,
    /// A [`DeepRegressor`](crate::DeepRegressor).
    DeepRegressor,
    /// A [`ConvStack`](crate::ConvStack).
    ConvStack,
}

impl fmt::Display for ModelKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Rbm => "an RBM",
            Self::ClassRbm => "a classifying RBM",
            Self::Dbn => "a stack",
            Self::ConvStack => "a convolutional stack",
            Self::Encoder | Self::DeepClassifier | Self::DeepRegressor | Self::Autoencoder => {
                "a fine-tuned network"
            }
        })
    }
}

/// One of an RBM's two layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The layer that takes the data.
    Visible,
    /// The layer of the features.
    Hidden,
}

impl fmt::Display for Side {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Visible => "visible",
            Self::Hidden => "hidden",
        })
    }
}
