//! A [`ModelFile`] to bytes and back.

use std::path::Path;

use burn::Tensor;
use burn::tensor::Device;

use super::container::{self, Array, Arrays};
use super::metadata::{Kind, Metadata, Moments, VERSION};
use super::{ModelFile, PixelOrder};
use crate::error::{require_finite, require_size};
use crate::examples::{tensor, values};
use crate::{BaseRates, ClassRbm, Error, Groups, Model, Rbm, Result, Units};

impl ModelFile {
    /// Writes the file atomically: a failure leaves an earlier file at `path` as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let rbm = self.model().rbm();
        let mut arrays = Arrays::from([
            entry("weight", rbm.weight())?,
            entry("visible_bias", rbm.visible_bias())?,
            entry("hidden_bias", rbm.hidden_bias())?,
        ]);
        if let Some(logs) = rbm.log_variance() {
            arrays.extend([entry("log_variance", logs)?]);
        }
        let path = path.as_ref();
        container::encode(self.metadata(), &arrays)
            .and_then(|bytes| container::write_atomically(path, &bytes))
            .map_err(|cause| Error::Write {
                path: path.to_owned(),
                cause,
            })
    }

    /// Reads a file, and refuses one that is damaged or holds anything this release does not know.
    pub fn load(path: impl AsRef<Path>, device: &Device) -> Result<Self> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|cause| Error::Read {
            path: path.to_owned(),
            cause,
        })?;
        Self::decode(&bytes, device).map_err(|reason| Error::ModelFile {
            path: path.to_owned(),
            reason,
        })
    }

    pub(super) fn decode(bytes: &[u8], device: &Device) -> Result<Self, String> {
        let (metadata, mut arrays) = container::decode(bytes)?;
        let weight = take(&mut arrays, "weight", device)?;
        let visible_bias = take(&mut arrays, "visible_bias", device)?;
        let hidden_bias = take(&mut arrays, "hidden_bias", device)?;
        let log_variance = (metadata.visible.has(Units::Gaussian))
            .then(|| take(&mut arrays, "log_variance", device))
            .transpose()?;
        if let Some(name) = arrays.keys().next() {
            return Err(format!("it has an unknown tensor {name:?}"));
        }
        Rbm::from_parameters(weight, visible_bias, hidden_bias)
            .and_then(|rbm| Self::described(rbm, log_variance, metadata))
            .map_err(|error| error.to_string())
    }

    fn metadata(&self) -> Metadata {
        let rbm = self.model().rbm();
        Metadata {
            version: VERSION,
            checksum: String::new(),
            kind: match self.model() {
                Model::Rbm(_) => Kind::Rbm,
                Model::ClassRbm(_) => Kind::ClassRbm,
            },
            visible: rbm.visible_layer().clone(),
            keep_rate: Some(rbm.keep_rate()).filter(|&rate| rate != 1.0),
            objective: self.objective(),
            preprocessing: self.preprocessing().to_vec(),
            column_names: self.column_names().map(<[_]>::to_vec),
            label_names: self.label_names().map(<[_]>::to_vec),
            image_shape: self.image_shape(),
            pixel_order: Some(self.pixel_order()).filter(|&order| order != PixelOrder::default()),
            levels: self.levels().map(<[_]>::to_vec),
            label_column: self.label_column().map(str::to_owned),
            base_rate_biases: self.base_rates().map(|rates| rates.biases().to_vec()),
            base_rate_deviations: (self.base_rates())
                .filter(|_| rbm.standardization().is_some())
                .map(|rates| rates.deviations().to_vec()),
            standardization: rbm.standardization().map(|standardization| Moments {
                means: values(standardization.means()),
                deviations: values(standardization.deviations()),
            }),
            groups: self.groups().map(Groups::layout),
        }
    }

    fn described(rbm: Rbm, log_variance: Option<Tensor<1>>, metadata: Metadata) -> Result<Self> {
        let mut rbm = (rbm.with_visible_layer(metadata.visible)?)
            .with_keep_rate(metadata.keep_rate.unwrap_or(1.0))?;
        if let Some(logs) = log_variance {
            rbm = rbm.with_log_variance(logs)?;
        }
        if let Some(Moments { means, deviations }) = metadata.standardization {
            let (device, [visible, _]) = (rbm.device(), rbm.dims());
            require_size("means", visible, means.len())?;
            require_size("deviations", visible, deviations.len())?;
            let [means, deviations] =
                [means, deviations].map(|row| tensor(row, [visible], &device));
            rbm = rbm.with_standardization(means, deviations)?;
        }
        let mut file = match metadata.kind {
            Kind::Rbm => Self::new(rbm),
            Kind::ClassRbm => Self::new(ClassRbm::from_joint(rbm)?),
        }
        .with_preprocessing(metadata.preprocessing)?
        .with_pixel_order(metadata.pixel_order.unwrap_or_default());
        if let Some(objective) = metadata.objective {
            file = file.with_objective(objective)?;
        }
        if let Some(names) = metadata.column_names {
            file = file.with_column_names(names)?;
        }
        if let Some(levels) = metadata.levels {
            file = file.with_levels(levels)?;
        }
        if let Some(names) = metadata.label_names {
            file = file.with_label_names(names)?;
        }
        if let Some(name) = metadata.label_column {
            file = file.with_label_column(name);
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

fn entry<const D: usize>(name: &str, tensor: Tensor<D>) -> Result<(String, Array)> {
    let (dims, values) = (tensor.dims(), values(tensor));
    // Such a file would not load, and it must not replace one that does.
    require_finite("model's parameters", &values)?;
    Ok((name.to_owned(), Array::new(&dims, &values)))
}

fn take<const D: usize>(
    arrays: &mut Arrays,
    name: &str,
    device: &Device,
) -> Result<Tensor<D>, String> {
    let array = arrays
        .remove(name)
        .ok_or_else(|| format!("it has no tensor {name:?}"))?;
    match <[usize; D]>::try_from(array.dims.as_slice()) {
        Ok(dims) if !dims.contains(&0) => Ok(tensor(array.values(), dims, device)),
        _ => Err(format!(
            "its tensor {name:?} has the shape {:?}",
            array.dims
        )),
    }
}
