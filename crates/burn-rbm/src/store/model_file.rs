//! A model with all that is needed to use it on new data.

use std::path::Path;

use burn::Tensor;
use burn::tensor::Device;

use super::Preprocessing;
use super::container::{self, Array, Arrays};
use super::metadata::{Kind, Metadata, Run, VERSION};
use crate::error::{require_finite, require_size};
use crate::examples::{tensor, values};
use crate::{Error, Rbm, Result, Units};

/// An [`Rbm`] and what is known of its data, as one safetensors file.
///
/// Every later release opens this format; burn's own records make no such promise.
///
/// ```
/// use burn_rbm::{Backend, ModelFile, RbmConfig};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("model.safetensors");
/// let device = Backend::default().device()?;
/// ModelFile::new(RbmConfig::new(4, 3).init(&device)?).save(&path)?;
/// let rbm = ModelFile::load(&path, &device)?.into_rbm();
/// assert_eq!(rbm.dims(), [4, 3]);
/// # Ok::<(), burn_rbm::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ModelFile {
    rbm: Rbm,
    preprocessing: Vec<Preprocessing>,
    column_names: Option<Vec<String>>,
    label_names: Option<Vec<String>>,
    image_shape: Option<[usize; 2]>,
}

impl ModelFile {
    /// A model that takes its data as it is.
    pub fn new(rbm: Rbm) -> Self {
        Self {
            rbm,
            preprocessing: Vec::new(),
            column_names: None,
            label_names: None,
            image_shape: None,
        }
    }

    /// The same description of the data with another model, such as this one after more training.
    pub fn with_rbm(self, rbm: Rbm) -> Result<Self> {
        require_size("visible units", self.rbm.dims()[0], rbm.dims()[0])?;
        Ok(Self { rbm, ..self })
    }

    /// Records the steps that lead from raw data to the model's inputs.
    pub fn with_preprocessing(self, preprocessing: Vec<Preprocessing>) -> Result<Self> {
        preprocessing.iter().try_for_each(|step| step.check())?;
        Ok(Self {
            preprocessing,
            ..self
        })
    }

    /// Records a name for each visible unit.
    pub fn with_column_names(self, names: Vec<String>) -> Result<Self> {
        require_size("column names", self.rbm.dims()[0], names.len())?;
        Ok(Self {
            column_names: Some(names),
            ..self
        })
    }

    /// Records the names of the training data's classes.
    #[must_use]
    pub fn with_label_names(self, names: Vec<String>) -> Self {
        Self {
            label_names: Some(names),
            ..self
        }
    }

    /// Records that a row is a picture of `[height, width]` pixels, row by row.
    pub fn with_image_shape(self, shape: [usize; 2]) -> Result<Self> {
        require_size(
            "pixels",
            self.rbm.dims()[0],
            shape[0].saturating_mul(shape[1]),
        )?;
        Ok(Self {
            image_shape: Some(shape),
            ..self
        })
    }

    /// The model.
    pub fn rbm(&self) -> &Rbm {
        &self.rbm
    }

    /// The model, without the rest.
    pub fn into_rbm(self) -> Rbm {
        self.rbm
    }

    /// The steps to [apply](Preprocessing::apply) to new data, in order.
    pub fn preprocessing(&self) -> &[Preprocessing] {
        &self.preprocessing
    }

    /// The visible units' names.
    pub fn column_names(&self) -> Option<&[String]> {
        self.column_names.as_deref()
    }

    /// The names of the training data's classes.
    pub fn label_names(&self) -> Option<&[String]> {
        self.label_names.as_deref()
    }

    /// `[height, width]`, if rows are pictures.
    pub fn image_shape(&self) -> Option<[usize; 2]> {
        self.image_shape
    }

    /// Writes the file atomically: a failure leaves an earlier file at `path` as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let metadata = Metadata {
            version: VERSION,
            checksum: String::new(),
            kind: Kind::Rbm,
            visible: vec![Run {
                units: self.rbm.visible_units(),
                count: self.rbm.dims()[0],
            }],
            preprocessing: self.preprocessing.clone(),
            column_names: self.column_names.clone(),
            label_names: self.label_names.clone(),
            image_shape: self.image_shape,
        };
        let arrays = Arrays::from([
            entry("weight", self.rbm.weight())?,
            entry("visible_bias", self.rbm.visible_bias())?,
            entry("hidden_bias", self.rbm.hidden_bias())?,
        ]);
        let path = path.as_ref();
        container::encode(metadata, &arrays)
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
        if let Some(name) = arrays.keys().next() {
            return Err(format!("it has an unknown tensor {name:?}"));
        }
        Rbm::from_parameters(weight, visible_bias, hidden_bias)
            .and_then(|rbm| Self::new(rbm).with_metadata(metadata))
            .map_err(|error| error.to_string())
    }

    fn with_metadata(self, metadata: Metadata) -> Result<Self> {
        let Kind::Rbm = metadata.kind;
        let described = metadata.visible.iter().map(
            |&Run {
                 units: Units::Bernoulli,
                 count,
             }| count,
        );
        require_size(
            "visible units in the metadata",
            self.rbm.dims()[0],
            described.fold(0, usize::saturating_add),
        )?;
        let mut file = Self {
            label_names: metadata.label_names,
            ..self
        }
        .with_preprocessing(metadata.preprocessing)?;
        if let Some(names) = metadata.column_names {
            file = file.with_column_names(names)?;
        }
        if let Some(shape) = metadata.image_shape {
            file = file.with_image_shape(shape)?;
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
