//! A [`ModelFile`] to bytes and back.

use std::path::Path;

use burn::tensor::Device;

use super::coding::CodingRun;
use super::container::Header;
use super::layers::{Flaw, Stored};
use super::metadata::{Layer, Metadata};
use super::{ModelFile, PixelOrder, container};
use crate::{BaseRates, Error, Groups, Model, Result};

impl ModelFile {
    /// Writes the file atomically: a failure leaves an earlier file at `path` as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let stored = Stored::of(self.model())?;
        container::write(path.as_ref(), self.metadata(&stored), &stored.arrays)
    }

    /// Reads a file, and refuses one that is damaged or holds anything this release does not know.
    pub fn load(path: impl AsRef<Path>, device: &Device) -> Result<Self> {
        let path = path.as_ref();
        Self::decode(&container::read(path)?, device).map_err(|reason| Error::ModelFile {
            path: path.to_owned(),
            reason,
        })
    }

    /// What [`save`](Self::save) writes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let stored = Stored::of(self.model())?;
        container::bytes(self.metadata(&stored), &stored.arrays)
    }

    /// Like [`load`](Self::load), for the contents of a file.
    pub fn from_bytes(bytes: &[u8], device: &Device) -> Result<Self> {
        Self::decode(bytes, device).map_err(|reason| Error::ModelFile {
            path: container::IN_MEMORY.into(),
            reason,
        })
    }

    pub(super) fn decode(bytes: &[u8], device: &Device) -> Result<Self, String> {
        let (metadata, arrays) = container::decode::<Metadata>(bytes)?;
        let stored = Stored {
            kind: metadata.kind,
            lowest: Layer {
                visible: metadata.visible.clone(),
                hidden: metadata.hidden,
                keep_rate: metadata.keep_rate,
                standardization: metadata.standardization.clone(),
            },
            upper: metadata.upper_layers.clone(),
            activations: metadata.activations.clone(),
            convolutions: metadata.convolutions.clone(),
            arrays,
        };
        let model = stored.into_model(device).map_err(|Flaw(reason)| reason)?;
        Self::described(model, metadata).map_err(|error| error.to_string())
    }

    fn metadata(&self, stored: &Stored) -> Metadata {
        Metadata {
            version: Metadata::VERSION,
            checksum: String::new(),
            kind: stored.kind,
            visible: stored.lowest.visible.clone(),
            hidden: stored.lowest.hidden,
            keep_rate: stored.lowest.keep_rate,
            objective: self.objective(),
            preprocessing: self.preprocessing().to_vec(),
            codings: self.codings().map(CodingRun::pack),
            column_names: self.column_names().map(<[_]>::to_vec),
            label_names: self.label_names().map(<[_]>::to_vec),
            image_shape: self.image_shape(),
            pixel_order: Some(self.pixel_order()).filter(|&order| order != PixelOrder::default()),
            levels: self.levels().map(<[_]>::to_vec),
            family: self.family().cloned(),
            label_column: self.label_column().map(str::to_owned),
            weight_column: self.weight_column().map(str::to_owned),
            gap_value: self.gap_value().map(str::to_owned),
            index_base: self.index_base(),
            base_rate_biases: self.base_rates().map(|rates| rates.biases().to_vec()),
            base_rate_deviations: (self.base_rates())
                .filter(|_| !stored.lowest.visible.has_only_probabilities())
                .map(|rates| rates.deviations().to_vec()),
            standardization: stored.lowest.standardization.clone(),
            groups: self.groups().map(Groups::layout),
            upper_layers: stored.upper.clone(),
            activations: stored.activations.clone(),
            convolutions: stored.convolutions.clone(),
        }
    }

    fn described(model: Model, metadata: Metadata) -> Result<Self> {
        let mut file = Self::new(model)
            .with_preprocessing(metadata.preprocessing)?
            .with_pixel_order(metadata.pixel_order.unwrap_or_default());
        if let Some(objective) = metadata.objective {
            file = file.with_objective(objective)?;
        }
        if let Some(runs) = metadata.codings {
            let variables = file.model().input_layer().variables().count();
            file = file.with_codings(CodingRun::unpack(&runs, variables)?)?;
        }
        if let Some(names) = metadata.column_names {
            file = file.with_column_names(names)?;
        }
        if let Some(levels) = metadata.levels {
            file = file.with_levels(levels)?;
        }
        if let Some(family) = metadata.family {
            file = file.with_family(family)?;
        }
        if let Some(names) = metadata.label_names {
            file = file.with_label_names(names)?;
        }
        if let Some(name) = metadata.label_column {
            file = file.with_label_column(name);
        }
        if let Some(name) = metadata.weight_column {
            file = file.with_weight_column(name);
        }
        if let Some(value) = metadata.gap_value {
            file = file.with_gap_value(value);
        }
        if let Some(base) = metadata.index_base {
            file = file.with_index_base(base);
        }
        if let Some(shape) = metadata.image_shape {
            file = file.with_image_shape(shape)?;
        }
        if let Some(biases) = metadata.base_rate_biases {
            let deviations = (metadata.base_rate_deviations).unwrap_or(vec![1.0; biases.len()]);
            let rates = BaseRates::new(file.model().input_layer().clone(), biases, deviations)?;
            file = file.with_base_rates(rates)?;
        }
        if let Some(layout) = metadata.groups {
            file = file.with_groups(layout)?;
        }
        Ok(file)
    }
}
