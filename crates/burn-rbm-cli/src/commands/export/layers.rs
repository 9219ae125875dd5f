//! A stack or a network as the state of PyTorch's `nn.Linear` layers.

use anyhow::Result;
use burn_rbm::burn::nn::Linear;
use burn_rbm::{Model, ModelFile, Preprocessing};

use super::Array;
use crate::console::Console;

pub(super) fn arrays(file: &ModelFile, console: Console) -> Result<Vec<Array>> {
    let (mut factor, mut threshold) = ([1.0], None);
    for step in file.preprocessing() {
        match *step {
            Preprocessing::Threshold { at } => threshold = threshold.or(Some(at / factor[0])),
            step => step.apply(&mut factor),
        }
    }
    let encoder = match threshold {
        Some(_) => file.model().encoder()?,
        None => file.encoder()?,
    };
    let numbered = |prefix: &'static str, layers: Vec<Linear>| {
        (layers.into_iter().zip(0..))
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
        let weight = layer.weight.val().transpose();
        let dims = weight.dims();
        arrays.push((
            format!("{name}.weight"),
            dims.to_vec(),
            weight.try_into_vec_as()?,
        ));
        if let Some(bias) = layer.bias {
            arrays.push((
                format!("{name}.bias"),
                vec![dims[0]],
                bias.val().try_into_vec_as()?,
            ));
        }
    }
    match threshold {
        Some(level) => {
            console.note("a threshold cannot be folded into a layer: give the first 1 where a binary column's raw value is above threshold, and else 0");
            arrays.push(("threshold".to_owned(), vec![1], vec![level]));
        }
        None if factor[0] != 1.0 => console.note(
            "the first layer takes raw values: the scaling of the training data is folded into it",
        ),
        None => {}
    }
    Ok(arrays)
}
