//! A model of any kind as named arrays and a description of its layers, and back.

use burn::Tensor;
use burn::tensor::Device;

use super::metadata::{Layer, Moments};
use crate::error::{require_deviations, require_finite, require_size};
use crate::gpu::require_buffer;
use crate::model::Body;
use crate::network::{Dense, Network};
use crate::state::{Array, Arrays};
use crate::tensors::{tensor, values};
use crate::{
    Activation, Autoencoder, ClassRbm, Dbn, DeepClassifier, Encoder, Error, Model, ModelKind, Rbm,
    Result, Side, Standardization, Units,
};

const SHAPES: [(Side, &str); 2] = [
    (Side::Visible, "visible_shape"),
    (Side::Hidden, "hidden_shape"),
];

/// All that a file says of the model itself.
pub(super) struct Stored {
    pub(super) kind: ModelKind,
    /// The lowest layer, or the only one.
    pub(super) lowest: Layer,
    /// Of a stack.
    pub(super) upper: Vec<Layer>,
    /// Of a network's encoder.
    pub(super) activations: Vec<Activation>,
    pub(super) arrays: Arrays,
}

/// The reason why a file holds no model.
pub(super) struct Flaw(pub(super) String);

impl From<Error> for Flaw {
    fn from(error: Error) -> Self {
        Self(error.to_string())
    }
}

fn layer_prefix(index: usize) -> String {
    format!("layers.{index}.")
}

/// The names of a network's weights and biases, in the order of its layers.
fn dense_names(kind: ModelKind, depth: usize) -> Vec<[String; 2]> {
    let pair = |prefix: String, bias| [format!("{prefix}weight"), format!("{prefix}{bias}")];
    let encoder = (0..depth).map(|index| pair(layer_prefix(index), "hidden_bias"));
    let heads = match kind {
        ModelKind::DeepClassifier => vec!["head.".to_owned()],
        ModelKind::Autoencoder => (0..depth).map(|index| format!("head.{index}.")).collect(),
        _ => Vec::new(),
    };
    (encoder.chain(heads.into_iter().map(|prefix| pair(prefix, "bias")))).collect()
}

impl Stored {
    pub(super) fn of(model: &Model) -> Result<Self> {
        match model.body() {
            Body::Rbms(rbms) => Self::of_rbms(model.kind(), rbms),
            Body::Network(network) => Self::of_network(model.kind(), network),
        }
    }

    fn of_rbms(kind: ModelKind, rbms: &[Rbm]) -> Result<Self> {
        let describe = |rbm: &Rbm| Layer {
            visible: rbm.visible_layer().clone(),
            hidden: Some(rbm.hidden_units()).filter(|&units| units != Units::Bernoulli),
            keep_rate: Some(rbm.keep_rate()).filter(|&rate| rate != 1.0),
            standardization: rbm.standardization().map(Moments::of),
        };
        let mut stored = Self {
            kind,
            lowest: describe(&rbms[0]),
            upper: rbms[1..].iter().map(describe).collect(),
            activations: Vec::new(),
            arrays: Arrays::new(),
        };
        for (index, rbm) in rbms.iter().enumerate() {
            rbm.require_built_in("a model file")?;
            let name = |name: &str| kind.prefix(index) + name;
            stored.put(name("weight"), rbm.weight())?;
            stored.put(name("visible_bias"), rbm.visible_bias())?;
            stored.put(name("hidden_bias"), rbm.hidden_bias())?;
            if let Some(logs) = rbm.log_variance() {
                // What loading would refuse.
                rbm.clone().with_log_variance(logs.clone())?;
                stored.put(name("log_variance"), logs)?;
            }
            for (side, key) in SHAPES {
                if let Some(shape) = rbm.shape(side) {
                    stored.put(name(key), shape)?;
                }
            }
        }
        Ok(stored)
    }

    fn of_network(kind: ModelKind, network: &dyn Network) -> Result<Self> {
        let encoder = network.encoder();
        let mut stored = Self {
            kind,
            lowest: Layer {
                visible: encoder.input_layer().clone(),
                hidden: None,
                keep_rate: None,
                standardization: encoder.standardization().map(Moments::of),
            },
            upper: Vec::new(),
            activations: encoder.activations().to_vec(),
            arrays: Arrays::new(),
        };
        let names = dense_names(kind, encoder.depth());
        for ([weight, bias], layer) in names.into_iter().zip(network.plain_layers()) {
            stored.put(weight, layer.weight)?;
            stored.put::<1>(bias, layer.bias.squeeze_dim(0))?;
        }
        Ok(stored)
    }

    fn put<const D: usize>(&mut self, name: String, tensor: Tensor<D>) -> Result<()> {
        let dims = tensor.dims();
        let values = values(tensor);
        // Such a file would not load, and it must not replace one that does.
        require_finite("model's parameters", &values)?;
        self.arrays.insert(name, Array::new(&dims, &values));
        Ok(())
    }

    pub(super) fn into_model(mut self, device: &Device) -> Result<Model, Flaw> {
        let is_network = !matches!(
            self.kind,
            ModelKind::Rbm | ModelKind::ClassRbm | ModelKind::Dbn
        );
        if is_network == self.activations.is_empty()
            || is_network && self.lowest.hidden.is_some()
            || self.kind != ModelKind::Dbn && !self.upper.is_empty()
        {
            return Err(Flaw("its layers are not those of its kind".to_owned()));
        }
        let model = match self.kind {
            ModelKind::Rbm => self.rbm(0, device)?.into(),
            ModelKind::ClassRbm => ClassRbm::from_joint(self.rbm(0, device)?)?.into(),
            ModelKind::Dbn => {
                let layers = (0..=self.upper.len()).map(|index| self.rbm(index, device));
                Dbn::new(layers.collect::<Result<_, _>>()?)?.into()
            }
            _ => self.network(device)?,
        };
        match self.arrays.keys().next() {
            Some(name) => Err(Flaw(format!("it has an unknown tensor {name:?}"))),
            None => Ok(model),
        }
    }

    fn rbm(&mut self, index: usize, device: &Device) -> Result<Rbm, Flaw> {
        let layer = index
            .checked_sub(1)
            .map_or(&self.lowest, |index| &self.upper[index])
            .clone();
        let prefix = self.kind.prefix(index);
        let name = |name: &str| format!("{prefix}{name}");
        let mut rbm = Rbm::from_parameters(
            self.take(&name("weight"), device)?,
            self.take(&name("visible_bias"), device)?,
            self.take(&name("hidden_bias"), device)?,
        )?
        .with_visible_layer(layer.visible)?
        .with_hidden_units(layer.hidden.unwrap_or(Units::Bernoulli))?
        .with_keep_rate(layer.keep_rate.unwrap_or(1.0))?;
        if rbm.visible_layer().has(Units::Gaussian) {
            rbm = rbm.with_log_variance(self.take(&name("log_variance"), device)?)?;
        }
        for (side, key) in SHAPES {
            if rbm.shape(side).is_some() {
                rbm = rbm.with_shape(side, self.take(&name(key), device)?)?;
            }
        }
        if let Some(moments) = layer.standardization {
            let [means, deviations] = moments.into_tensors(rbm.dims()[0], device)?;
            rbm = rbm.with_standardization(means, deviations)?;
        }
        Ok(rbm)
    }

    fn network(&mut self, device: &Device) -> Result<Model, Flaw> {
        let depth = self.activations.len();
        let Layer {
            visible,
            standardization,
            ..
        } = self.lowest.clone();
        let mut layers = Vec::new();
        let mut widths = vec![visible.width()];
        for (index, [weight, bias]) in dense_names(self.kind, depth).iter().enumerate() {
            let weight = self.take::<2>(weight, device)?;
            let bias = self.take::<1>(bias, device)?;
            let found = weight.dims();
            let outputs = match self.kind {
                ModelKind::Autoencoder if index >= depth => widths[2 * depth - 1 - index],
                _ => found[1],
            };
            let expected = [widths[index], outputs];
            if found != expected {
                return Err(Error::Layer {
                    index,
                    expected,
                    found,
                }
                .into());
            }
            require_size("biases", outputs, bias.dims()[0])?;
            widths.push(outputs);
            layers.push(Dense {
                weight,
                bias: bias.unsqueeze(),
            });
        }
        visible.check_width(widths[0])?;
        if standardization.is_some() != visible.has(Units::Gaussian) {
            return Err(Flaw(
                "its standardization does not go with its units".to_owned(),
            ));
        }
        let scaling =
            (standardization.map(|moments| moments.into_tensors(widths[0], device))).transpose()?;
        let scaling = scaling.map(|[means, deviations]| Standardization::new(means, deviations));
        let mut head = layers.split_off(depth);
        let layers = layers.into_iter().zip(self.activations.clone());
        let encoder = Encoder::new(visible, scaling, layers, device);
        Ok(match self.kind {
            ModelKind::DeepClassifier => DeepClassifier::from_parts(encoder, head.remove(0)).into(),
            ModelKind::Autoencoder => Autoencoder::from_parts(encoder, head).into(),
            _ => encoder.into(),
        })
    }

    fn take<const D: usize>(&mut self, name: &str, device: &Device) -> Result<Tensor<D>, Flaw> {
        let missing = || Flaw(format!("it has no tensor {name:?}"));
        let array = self.arrays.remove(name).ok_or_else(missing)?;
        require_buffer("its weights", &array.dims, device)?;
        let values = array.values();
        require_finite("model's parameters", &values)?;
        match <[usize; D]>::try_from(array.dims.as_slice()) {
            Ok(dims) if !dims.contains(&0) => Ok(tensor(values, dims, device)),
            _ => Err(Flaw(format!(
                "its tensor {name:?} has the shape {:?}",
                array.dims
            ))),
        }
    }
}

impl ModelKind {
    /// What the names of an RBM's tensors start with.
    fn prefix(self, index: usize) -> String {
        match self {
            Self::Dbn => layer_prefix(index),
            _ => String::new(),
        }
    }
}

impl Moments {
    fn of(standardization: &Standardization) -> Self {
        Self {
            means: values(standardization.means()),
            deviations: values(standardization.deviations()),
        }
    }

    fn into_tensors(self, units: usize, device: &Device) -> Result<[Tensor<1>; 2]> {
        require_size("means", units, self.means.len())?;
        require_size("deviations", units, self.deviations.len())?;
        require_finite("means", &self.means)?;
        require_deviations(&self.deviations)?;
        Ok([self.means, self.deviations].map(|row| tensor(row, [units], device)))
    }
}
