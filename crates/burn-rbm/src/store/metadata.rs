//! The JSON value in a model file.

use serde::{Deserialize, Serialize};

use super::{PixelOrder, Preprocessing};
use crate::{Activation, GroupLayout, Objective, VisibleLayer};

/// The newest format. Every earlier one stays readable.
pub(super) const VERSION: u32 = 1;

/// Unknown keys are refused, since they might change what the tensors mean.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Metadata {
    pub(super) version: u32,
    pub(super) checksum: String,
    pub(super) kind: Kind,
    /// A classifier's last run is its label group.
    pub(super) visible: VisibleLayer,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) keep_rate: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) objective: Option<Objective>,
    pub(super) preprocessing: Vec<Preprocessing>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) column_names: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) label_names: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) image_shape: Option<[usize; 2]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) pixel_order: Option<PixelOrder>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) levels: Option<Vec<Vec<String>>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) label_column: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) base_rate_biases: Option<Vec<f32>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) base_rate_deviations: Option<Vec<f32>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) standardization: Option<Moments>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) groups: Option<GroupLayout>,
    /// A stack's layers above the lowest, which the keys above describe.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) upper_layers: Vec<Layer>,
    /// One for each layer of a network's encoder.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) activations: Vec<Activation>,
}

/// What a layer has beside its tensors.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Layer {
    pub(super) visible: VisibleLayer,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) keep_rate: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) standardization: Option<Moments>,
}

/// A value for each visible unit.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Moments {
    pub(super) means: Vec<f32>,
    pub(super) deviations: Vec<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Kind {
    Rbm,
    ClassRbm,
    Dbn,
    Encoder,
    DeepClassifier,
    Autoencoder,
}

impl Metadata {
    /// Reads the version before the rest, so that a newer file is called newer and not damaged.
    pub(super) fn parse(json: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let unreadable =
            |error| format!("its metadata is damaged or from a newer release ({error})");
        match serde_json::from_str::<Versioned>(json)
            .map_err(unreadable)?
            .version
        {
            1..=VERSION => serde_json::from_str(json).map_err(unreadable),
            version => Err(format!(
                "it has format version {version}, and this release reads up to {VERSION}; upgrade burn-rbm"
            )),
        }
    }
}
