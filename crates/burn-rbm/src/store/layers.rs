//! A model of any kind as named arrays and a description of its layers, and back.

use burn::Tensor;
use burn::tensor::Device;

use super::metadata::{Convolutions, Layer, Moments};
use crate::error::{require_deviations, require_finite, require_size};
use crate::gpu::require_buffer;
use crate::machine::Ladder;
use crate::model::Body;
use crate::state::{Array, Arrays};
use crate::tensors::{tensor, values};
use crate::{
    Activation, ClassRbm, Dbn, Error, Model, ModelKind, Rbm, Result, Side, Standardization, Units,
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
    pub(super) convolutions: Option<Convolutions>,
    pub(super) arrays: Arrays,
}

/// The reason why a file holds no model.
pub(super) struct Flaw(pub(super) String);

impl From<Error> for Flaw {
    fn from(error: Error) -> Self {
        Self(error.to_string())
    }
}

pub(super) fn layer_prefix(index: usize) -> String {
    format!("layers.{index}.")
}

impl Stored {
    pub(super) fn of(model: &Model) -> Result<Self> {
        let windows = model.windows();
        let convolutions = windows.first().map(|lowest| Convolutions {
            input: lowest.input(),
            windows: windows
                .iter()
                .map(|window| [window.size(), window.pool()])
                .collect(),
        });
        let mut stored = Self {
            kind: model.kind(),
            lowest: Layer {
                visible: model.input_layer().clone(),
                hidden: None,
                keep_rate: None,
                standardization: model.standardization().map(Moments::of),
            },
            upper: Vec::new(),
            activations: Vec::new(),
            convolutions,
            arrays: Arrays::new(),
        };
        match model.body() {
            Body::Rbms(rbms) => {
                for (index, rbm) in rbms.iter().enumerate() {
                    let layer = stored.put_rbm(&model.kind().prefix(index), rbm)?;
                    stored.upper.push(layer);
                }
                stored.lowest = stored.upper.remove(0);
            }
            Body::Convolutional(stack) => stored.put_conv_stack(stack)?,
            Body::Network(network) => stored.put_network(model, network)?,
        }
        Ok(stored)
    }

    pub(super) fn put_rbm(&mut self, prefix: &str, rbm: &Rbm) -> Result<Layer> {
        rbm.require_built_in("a model file")?;
        let name = |name: &str| format!("{prefix}{name}");
        self.put(name("weight"), rbm.weight())?;
        self.put(name("visible_bias"), rbm.visible_bias())?;
        self.put(name("hidden_bias"), rbm.hidden_bias())?;
        if let Some(logs) = rbm.log_variance() {
            // What loading would refuse.
            rbm.clone().with_log_variance(logs.clone())?;
            self.put(name("log_variance"), logs)?;
        }
        for (side, key) in SHAPES {
            if let Some(shape) = rbm.shape(side) {
                self.put(name(key), shape)?;
            }
        }
        rbm.ladder().save(prefix, &mut self.arrays);
        Ok(Layer {
            visible: rbm.visible_layer().clone(),
            hidden: Some(rbm.hidden_units()).filter(|&units| units != Units::Bernoulli),
            keep_rate: Some(rbm.keep_rate()).filter(|&rate| rate != 1.0),
            standardization: rbm.standardization().map(Moments::of),
        })
    }

    pub(super) fn put<const D: usize>(&mut self, name: String, tensor: Tensor<D>) -> Result<()> {
        let dims = tensor.dims();
        let values = values(tensor);
        // Such a file would not load, and it must not replace one that does.
        require_finite("model's parameters", &values)?;
        self.arrays.insert(name, Array::new(&dims, &values));
        Ok(())
    }

    pub(super) fn into_model(mut self, device: &Device) -> Result<Model, Flaw> {
        let kind = self.kind;
        let is_dense = matches!(kind, ModelKind::Rbm | ModelKind::ClassRbm | ModelKind::Dbn);
        let is_network = !is_dense && kind != ModelKind::ConvStack;
        if is_network == self.activations.is_empty()
            || !is_dense && self.lowest.hidden.is_some()
            || is_dense && self.convolutions.is_some()
            || !matches!(kind, ModelKind::Dbn | ModelKind::ConvStack) && !self.upper.is_empty()
        {
            return Err(Flaw("its layers are not those of its kind".to_owned()));
        }
        let lowest = self.lowest.clone();
        let model = match kind {
            ModelKind::Rbm => self.rbm(lowest, "", device)?.into(),
            ModelKind::ClassRbm => ClassRbm::from_joint(self.rbm(lowest, "", device)?)?.into(),
            ModelKind::Dbn => {
                let layers = [lowest].into_iter().chain(self.upper.clone()).enumerate();
                let layers =
                    layers.map(|(index, layer)| self.rbm(layer, &layer_prefix(index), device));
                Dbn::new(layers.collect::<Result<_, _>>()?)?.into()
            }
            ModelKind::ConvStack => self.conv_stack(device)?.into(),
            _ => self.network(device)?,
        };
        match self.arrays.keys().next() {
            Some(name) => Err(Flaw(format!("it has an unknown tensor {name:?}"))),
            None => Ok(model),
        }
    }

    pub(super) fn rbm(&mut self, layer: Layer, prefix: &str, device: &Device) -> Result<Rbm, Flaw> {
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
        let ladder = Ladder::take(prefix, &mut self.arrays, &rbm);
        let misfit = || Flaw("its ladder does not fit its units".to_owned());
        Ok(rbm.with_ladder(ladder.ok_or_else(misfit)?))
    }

    pub(super) fn take<const D: usize>(
        &mut self,
        name: &str,
        device: &Device,
    ) -> Result<Tensor<D>, Flaw> {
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

    pub(super) fn into_tensors(self, units: usize, device: &Device) -> Result<[Tensor<1>; 2]> {
        require_size("means", units, self.means.len())?;
        require_size("deviations", units, self.deviations.len())?;
        require_finite("means", &self.means)?;
        require_deviations(&self.deviations)?;
        Ok([self.means, self.deviations].map(|row| tensor(row, [units], device)))
    }
}
