//! A stack or a network as the state of PyTorch's `nn.Linear` layers.

use burn_rbm::burn::nn::Linear;
use burn_rbm::{Model, ModelFile, Rbm, Units};

use super::Array;
use super::raw_values::threshold;
use crate::error::{ModelError, Result};

pub(super) fn arrays(file: &ModelFile) -> Result<Vec<Array>> {
    if let Model::Dbn(dbn) = file.model() {
        let mut kinds = dbn.layers().iter().map(Rbm::hidden_units);
        if let Some(units) = kinds.find(|units| matches!(units, Units::Relu | Units::Drelu)) {
            return Err(ModelError::HiddenUnitsToExport { units }.into());
        }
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
        Model::Autoencoder(model) => layers.extend(numbered("head", model.decoder_linears())),
        _ => {}
    }

    let mut arrays = Vec::new();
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
