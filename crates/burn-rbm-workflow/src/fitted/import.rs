//! A model from parameters that were trained elsewhere.

use std::sync::Arc;

use burn_rbm::burn::Tensor;
use burn_rbm::burn::tensor::{Device, TensorData};
use burn_rbm::{Backend, ModelFile, Rbm};

use super::Fitted;
use super::export::UNIT_PREFIX;
use crate::data::{Data, Reader, TableSettings};
use crate::error::{DataError, Result};
use crate::observer::{Observer, Warning};

/// Which way round a matrix of weights is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum WeightLayout {
    /// A row for each visible unit
    VisibleByHidden,
    /// As in scikit-learn's components_ and PyTorch's nn.Linear
    HiddenByVisible,
}

impl Fitted {
    /// A binary RBM with these parameters. A bias is a row or a column. Without a `layout`, the biases
    /// say which way round the weights are.
    pub fn import(
        weight: &Data,
        visible_bias: &Data,
        hidden_bias: &Data,
        layout: Option<WeightLayout>,
        backend: Backend,
        observer: impl Observer + 'static,
    ) -> Result<Self> {
        let observer: Arc<dyn Observer> = Arc::new(observer);
        let arrays = Arrays {
            reader: Reader::new(&TableSettings::default(), &observer),
            device: backend.device()?,
        };
        if ["hidden_shape", "ordinal"]
            .iter()
            .any(|name| arrays.is_beside(weight, name))
        {
            let data = weight.to_string();
            return Err(DataError::OtherUnitsToImport { data }.into());
        }
        let matrix = arrays.matrix(weight)?;
        let visible_bias = arrays.bias(visible_bias)?;
        let hidden_bias = arrays.bias(hidden_bias)?;
        let dims = matrix.dims();
        let [visible] = visible_bias.dims();
        let [hidden] = hidden_bias.dims();
        if layout.is_none() && visible == hidden {
            observer.warn(Warning::SquareWeights);
        }
        let matrix = match layout {
            Some(WeightLayout::VisibleByHidden) => matrix,
            None if dims[0] == visible => matrix,
            _ => matrix.transpose(),
        };
        if matrix.dims() != [visible, hidden] {
            let data = weight.to_string();
            return Err(DataError::WeightShape {
                data,
                dims,
                visible,
                hidden,
            }
            .into());
        }
        let rbm = Rbm::from_parameters(matrix, visible_bias, hidden_bias)?;
        Ok(Self::observed(ModelFile::new(rbm), backend, observer))
    }
}

struct Arrays {
    reader: Reader,
    device: Device,
}

impl Arrays {
    /// Whether `data` is in an archive that also has an array of this `name`.
    fn is_beside(&self, data: &Data, name: &str) -> bool {
        sibling(data, |_| name.to_owned()).is_some_and(|other| self.reader.dataset(&other).is_ok())
    }

    fn matrix(&self, data: &Data) -> Result<Tensor<2>> {
        let unscaled = unscaled_twin(data).and_then(|twin| self.reader.dataset(&twin).ok());
        let dataset = unscaled
            .map_or_else(|| self.reader.dataset(data), Ok)?
            .without_empty_rows();
        if dataset.gaps().is_some() {
            let data = data.to_string();
            return Err(DataError::MissingParameters { data }.into());
        }
        let matrix = dataset.into_matrix();
        let values = TensorData::new(matrix.to_vec(), [matrix.rows(), matrix.columns()]);
        Ok(Tensor::from_data(values, &self.device))
    }

    fn bias(&self, data: &Data) -> Result<Tensor<1>> {
        let bias = self.matrix(data)?;
        match bias.dims() {
            [1, length] | [length, 1] => Ok(bias.reshape([length])),
            dims => {
                let data = data.to_string();
                Err(DataError::BiasShape { data, dims }.into())
            }
        }
    }
}

/// Where an exported archive keeps this array without the data's scaling folded in. An imported model
/// scales its data itself.
fn unscaled_twin(data: &Data) -> Option<Data> {
    sibling(data, |name| format!("{UNIT_PREFIX}{name}"))
}

fn sibling(data: &Data, rename: impl Fn(&str) -> String) -> Option<Data> {
    let text = data.to_string();
    let (archive, name) = text.rsplit_once(".npz:")?;
    format!("{archive}.npz:{}", rename(name)).parse().ok()
}
