//! The layers of a network or of a convolutional stack as named arrays, and back.

use burn::Tensor;
use burn::tensor::Device;

use super::layers::{Flaw, Stored, layer_prefix};
use super::metadata::Convolutions;
use crate::error::{require_deviations, require_size};
use crate::network::{Dense, Network};
use crate::tensors::values;
use crate::{
    Autoencoder, ConvRbm, ConvStack, DeepClassifier, DeepRegressor, Encoder, Error, Model,
    ModelKind, Result, Standardization, Units, Window,
};

const SHORTCUT: [&str; 3] = ["shortcut.weight", "shortcut.bias", "head.scale"];
const BIASES: [&str; 2] = ["visible_bias", "hidden_bias"];

/// The names of a network's weights and biases, in the order of its layers.
fn dense_names(kind: ModelKind, depth: usize) -> Vec<[String; 2]> {
    let pair = |prefix: String, bias| [format!("{prefix}weight"), format!("{prefix}{bias}")];
    let encoder = (0..depth).map(|index| pair(layer_prefix(index), "hidden_bias"));
    let heads = match kind {
        ModelKind::DeepClassifier | ModelKind::DeepRegressor => vec!["head.".to_owned()],
        ModelKind::Autoencoder => (0..depth).map(|index| format!("head.{index}.")).collect(),
        _ => Vec::new(),
    };
    (encoder.chain(heads.into_iter().map(|prefix| pair(prefix, "bias")))).collect()
}

impl Stored {
    pub(super) fn put_network(&mut self, model: &Model, network: &dyn Network) -> Result<()> {
        let encoder = network.encoder();
        self.activations = encoder.activations().to_vec();
        let names = dense_names(self.kind, encoder.depth());
        for ([weight, bias], layer) in names.into_iter().zip(network.plain_layers()) {
            self.put(weight, layer.weight)?;
            self.put::<1>(bias, layer.bias.squeeze_dim(0))?;
        }
        if let (Model::DeepRegressor(model), Some(shortcut)) = (model, network.shortcut()) {
            let [weight, bias, scale] = SHORTCUT.map(str::to_owned);
            self.put(weight, shortcut)?;
            self.put(bias, model.scaling().means())?;
            self.put(scale, model.scaling().deviations())?;
        }
        Ok(())
    }

    pub(super) fn put_conv_stack(&mut self, stack: &ConvStack) -> Result<()> {
        for (index, rbm) in stack.convolutions().iter().enumerate() {
            let prefix = layer_prefix(index);
            self.put(format!("{prefix}weight"), rbm.tensors().weight)?;
            for (name, bias) in BIASES
                .into_iter()
                .zip([rbm.visible_bias(), rbm.hidden_bias()])
            {
                self.put(format!("{prefix}{name}"), bias)?;
            }
        }
        for (index, rbm) in (stack.convolutions().len()..).zip(stack.dense_layers()) {
            let layer = self.put_rbm(&layer_prefix(index), rbm)?;
            self.upper.push(layer);
        }
        Ok(())
    }

    pub(super) fn conv_stack(&mut self, device: &Device) -> Result<ConvStack, Flaw> {
        let mut scaling = self.scaling(device)?;
        let mut convolutions = Vec::new();
        for (index, window) in self.windows()?.into_iter().enumerate() {
            let prefix = layer_prefix(index);
            let weight = self.take(&format!("{prefix}weight"), device)?;
            let [visible, hidden] =
                BIASES.map(|name| self.take(&format!("{prefix}{name}"), device));
            convolutions.push(ConvRbm::new(
                window,
                weight,
                [visible?, hidden?],
                scaling.take(),
            )?);
        }
        let upper = (convolutions.len()..).zip(self.upper.clone());
        let dense = upper.map(|(index, layer)| self.rbm(layer, &layer_prefix(index), device));
        let stack = ConvStack::new(convolutions, dense.collect::<Result<_, _>>()?)?;
        match *stack.convolutions()[0].visible_layer() == self.lowest.visible {
            true => Ok(stack),
            false => Err(Flaw(
                "its pixels are neither all binary nor all Gaussian".to_owned(),
            )),
        }
    }

    pub(super) fn network(&mut self, device: &Device) -> Result<Model, Flaw> {
        let depth = self.activations.len();
        let visible = self.lowest.visible.clone();
        let windows = self.windows()?;
        if windows.len() > depth || !windows.is_empty() && self.kind == ModelKind::Autoencoder {
            return Err(Flaw(
                "its convolutions do not go with its layers".to_owned(),
            ));
        }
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
            let window = windows.get(index);
            let expected = [
                window.map_or(widths[index], |window| window.patch()),
                outputs,
            ];
            if found != expected {
                return Err(Error::Layer {
                    index,
                    expected,
                    found,
                }
                .into());
            }
            require_size("biases", outputs, bias.dims()[0])?;
            widths.push(window.map_or(outputs, |window| window.output(outputs).values()));
            layers.push(Dense {
                weight,
                bias: bias.unsqueeze(),
            });
        }
        visible.check_width(widths[0])?;
        let mut head = layers.split_off(depth);
        let layers = layers.into_iter().zip(self.activations.clone());
        let encoder =
            Encoder::new(visible, self.scaling(device)?, layers, device).with_windows(windows);
        Ok(match self.kind {
            ModelKind::DeepClassifier => DeepClassifier::from_parts(encoder, head.remove(0)).into(),
            ModelKind::DeepRegressor => self.regressor(encoder, head.remove(0), device)?.into(),
            ModelKind::Autoencoder => Autoencoder::from_parts(encoder, head).into(),
            _ => encoder.into(),
        })
    }

    fn regressor(
        &mut self,
        encoder: Encoder,
        head: Dense,
        device: &Device,
    ) -> Result<DeepRegressor, Flaw> {
        let [weight, bias, scale] = SHORTCUT;
        let shortcut: Tensor<2> = self.take(weight, device)?;
        let means: Tensor<1> = self.take(bias, device)?;
        let deviations: Tensor<1> = self.take(scale, device)?;
        require_size(
            "rows of the shortcut",
            encoder.input_layer().width(),
            shortcut.dims()[0],
        )?;
        for found in [shortcut.dims()[1], means.dims()[0], deviations.dims()[0]] {
            require_size("targets", head.dims()[1], found)?;
        }
        require_deviations(&values(deviations.clone()))?;
        Ok(DeepRegressor::from_parts(
            encoder,
            head,
            shortcut,
            Standardization::new(means, deviations),
        ))
    }

    fn scaling(&self, device: &Device) -> Result<Option<Standardization>, Flaw> {
        let visible = &self.lowest.visible;
        let moments = self.lowest.standardization.clone();
        if moments.is_some() != visible.has(Units::Gaussian) {
            return Err(Flaw(
                "its standardization does not go with its units".to_owned(),
            ));
        }
        let rows = moments
            .map(|moments| moments.into_tensors(visible.width(), device))
            .transpose()?;
        Ok(rows.map(|[means, deviations]| Standardization::new(means, deviations)))
    }

    /// Each takes what the weights of the one below give.
    fn windows(&self) -> Result<Vec<Window>, Flaw> {
        let Some(Convolutions { input, windows }) = &self.convolutions else {
            return Ok(Vec::new());
        };
        let mut input = *input;
        require_size(
            "values of a picture",
            self.lowest.visible.width(),
            input.values(),
        )?;
        let next = |(index, &[size, pool]): (usize, &[usize; 2])| {
            let window = Window::new(input, size, pool)?;
            let weight = self.arrays.get(&format!("{}weight", layer_prefix(index)));
            input = window.output(
                weight
                    .and_then(|array| array.dims.get(1))
                    .map_or(0, |&filters| filters),
            );
            Ok(window)
        };
        windows.iter().enumerate().map(next).collect()
    }
}
