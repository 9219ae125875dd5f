//! The JSON value in a model file.

use serde::{Deserialize, Serialize};

use super::coding::CodingRun;
use super::container::{Header, MODEL_KEY};
use super::{IndexBase, PixelOrder, Preprocessing};
use crate::family::Family;
use crate::{Activation, GroupLayout, ModelKind, Objective, PictureShape, Units, VisibleLayer};

/// Unknown keys are refused, since they might change what the tensors mean.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Metadata {
    pub(super) version: u32,
    pub(super) checksum: String,
    pub(super) kind: ModelKind,
    /// A classifier's last run is its label group.
    pub(super) visible: VisibleLayer,
    /// Those of an RBM, or of a stack's lowest, unless they are binary.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) hidden: Option<Units>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) keep_rate: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) objective: Option<Objective>,
    pub(super) preprocessing: Vec<Preprocessing>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) codings: Option<Vec<CodingRun>>,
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
    pub(super) family: Option<Family>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) label_column: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) weight_column: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) gap_value: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) index_base: Option<IndexBase>,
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) convolutions: Option<Convolutions>,
}

/// The lowest layers of a convolutional model.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Convolutions {
    pub(super) input: PictureShape,
    /// For each, the side of its filters and that of its pooling blocks.
    pub(super) windows: Vec<[usize; 2]>,
}

/// What a layer has beside its tensors.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Layer {
    pub(super) visible: VisibleLayer,
    /// Unless they are binary.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) hidden: Option<Units>,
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

impl Header for Metadata {
    const KEY: &str = MODEL_KEY;
    const VERSION: u32 = 1;

    fn checksum(&mut self) -> &mut String {
        &mut self.checksum
    }
}
