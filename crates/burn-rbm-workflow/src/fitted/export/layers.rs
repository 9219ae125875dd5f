//! A stack or a network as the state of PyTorch's `nn.Conv2d` and `nn.Linear` layers.

use burn_rbm::burn::module::Param;
use burn_rbm::burn::nn::Linear;
use burn_rbm::{Model, ModelFile, Rbm, Units};

use super::Array;
use super::raw_values::threshold;
use crate::error::{ModelError, Result};

pub(super) fn arrays(file: &ModelFile) -> Result<Vec<Array>> {
    let rbms = match file.model() {
        Model::Dbn(dbn) => dbn.layers(),
        Model::ConvStack(stack) => stack.dense_layers(),
        _ => &[],
    };
    let mut kinds = rbms.iter().map(Rbm::hidden_units);
    if let Some(units) = kinds.find(|units| matches!(units, Units::Relu | Units::Drelu)) {
        return Err(ModelError::HiddenUnitsToExport { units }.into());
    }
    let threshold = threshold(file);
    let encoder = match threshold {
        Some(_) => file.model().encoder()?,
        None => file.encoder()?,
    };
    let numbered = |prefix: &'static str, layers: Vec<Linear>| {
        layers
            .into_iter()
            .zip(0..)
            .map(move |(layer, index)| (format!("{prefix}.{index}"), layer))
    };
    let mut layers = Vec::from_iter(numbered("layers", encoder.linears()));
    match file.model() {
        Model::DeepClassifier(model) => layers.push(("head".to_owned(), model.head().clone())),
        Model::DeepRegressor(model) => {
            let [head, mut shortcut] = model.linears();
            if let (Some(bias), None) = (&shortcut.bias, threshold) {
                let (weight, bias) = file
                    .input_scaling()?
                    .fold(shortcut.weight.val(), bias.val());
                shortcut = Linear {
                    weight: Param::from_tensor(weight),
                    bias: Some(Param::from_tensor(bias)),
                };
            }
            layers.extend([("head".to_owned(), head), ("shortcut".to_owned(), shortcut)]);
        }
        Model::Autoencoder(model) => layers.extend(numbered("head", model.decoder_linears())),
        _ => {}
    }

    let mut arrays = Vec::new();
    for (index, layer) in encoder.convolutions().into_iter().enumerate() {
        arrays.push(Array::of(
            format!("convolutions.{index}.weight"),
            layer.weight.val(),
        )?);
        if let Some(bias) = layer.bias {
            arrays.push(Array::of(format!("convolutions.{index}.bias"), bias.val())?);
        }
    }
    let pools = Vec::from_iter(encoder.windows().iter().map(|window| window.pool() as f32));
    arrays.extend((!pools.is_empty()).then(|| Array::vector("pools", pools)));
    for (name, layer) in layers {
        arrays.push(Array::of(
            format!("{name}.weight"),
            layer.weight.val().transpose(),
        )?);
        if let Some(bias) = layer.bias {
            arrays.push(Array::of(format!("{name}.bias"), bias.val())?);
        }
    }
    Ok(arrays)
}
