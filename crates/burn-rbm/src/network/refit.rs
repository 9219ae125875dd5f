//! Other values for a network's layers: for other activations, or at random.

use burn::Tensor;

use super::convolution::Pooled;
use super::{Activation, Dense, Net, Network};
use crate::batch::sample;
use crate::layer::Values;
use crate::primitives::{Portable, Primitives, Product};
use crate::random::Stream;
use crate::{Error, Examples, Generator, Result, VisibleLayer};

/// The sigmoid's tangent at 0 has this slope, and reaches 0 at `−FOOT`.
const SLOPE: f64 = 0.25;
const FOOT: f64 = 2.0;

/// Holds a unit that the sample hardly moves to that tangent.
const RIDGE: f64 = 1e-3;

/// The network's layers, such that with the `wanted` activations each unit's output on `data` is
/// nearest, in least squares, to its output now.
pub(super) fn layers(
    network: &dyn Network,
    wanted: &[Activation],
    data: &dyn Examples,
) -> Result<Vec<Dense>> {
    let encoder = network.encoder();
    let layers = network.plain_layers();
    let activations = network.all_activations();
    let device = layers[0].weight.device();
    if activations == wanted {
        return Ok(layers);
    }
    let is_linear = activations.iter().all(|&own| own == Activation::Identity);
    let rows = sample(data, encoder.widest_row(), 0, &device)?;
    match encoder.takes_raw_values {
        true => VisibleLayer::gaussian(encoder.input_layer().width()).check(
            &rows,
            Values::Means,
            &device,
        )?,
        false => encoder.input_layer().check(&rows, Values::Means, &device)?,
    }

    let ops = Portable::new(&device);
    let net = Net::new(ops.clone(), network, layers.clone());
    let mut before = net.load_rows(rows);
    let mut after = before.clone();
    let mut fitted = Vec::new();
    let mut code = None;
    for (layer, (old, &new)) in layers.into_iter().zip(activations.into_iter().zip(wanted)) {
        // The units of a convolution's filter are fitted as one, on a row for each block.
        let cuts = net.cuts.get(fitted.len());
        let activate = |activation: Activation, layer: &Dense, inputs: Tensor<2>| match cuts {
            Some(cuts) => {
                Pooled::new(
                    &ops,
                    &ops.gather(&inputs, &cuts.patches),
                    layer,
                    activation,
                    cuts,
                )
                .outputs
            }
            None => activation.forward(&ops, inputs.product(layer.weight.clone()), &layer.bias),
        };
        before = activate(old, &layer, before);
        let inputs = || activate(Activation::Identity, &layer, after.clone());
        let layer = match (old, new) {
            _ if old == new => layer,
            (Activation::Sigmoid, Activation::Relu) => {
                let scales = slopes((inputs() + FOOT).clamp_min(0.0), before.clone());
                layer.then_affine(scales.clone(), scales * FOOT)
            }
            (Activation::Sigmoid, Activation::Identity) => {
                let inputs = inputs();
                let means = inputs.clone().mean_dim(0);
                let scales = slopes(inputs - means.clone(), before.clone());
                layer.then_affine(scales.clone(), before.clone().mean_dim(0) - means * scales)
            }
            // A stack of Gaussian units is linear, and would stay so however it was fine-tuned.
            (Activation::Identity, Activation::Relu) if is_linear => layer,
            _ => {
                return Err(Error::NotSigmoid {
                    index: fitted.len(),
                });
            }
        };
        after = activate(new, &layer, after);
        if (old, new) == (Activation::Sigmoid, Activation::Identity) {
            code = Some((fitted.len(), after.clone().mean_dim(0)));
        }
        if let Some(cuts) = cuts {
            [before, after] = [before, after].map(|pooled| ops.scatter(&pooled, &cuts.pooled));
        }
        fitted.push(layer);
    }
    // Only in an autoencoder does a decoder follow the encoder's last layer.
    if let Some((index, means)) = code
        .filter(|(index, _)| index + 1 == encoder.depth() && fitted.len() == 2 * encoder.depth())
        && let [code, next, ..] = &mut fitted[index..]
    {
        balance(code, next, means);
    }
    Ok(fitted)
}

/// Shifts and scales a linear `code` so that its `means` become 0 and each unit's weights in
/// and out have one norm. The `next` layer undoes that, and one learning rate then suits both.
fn balance(code: &mut Dense, next: &mut Dense, means: Tensor<2>) {
    let norms = |weight: Tensor<2>| weight.square().sum_dim(0) + RIDGE;
    let ratios = norms(next.weight.clone().transpose()) / norms(code.weight.clone());
    let scales = ratios.sqrt().sqrt();
    *code = (code.clone()).then_affine(scales.clone(), -means.clone() * scales.clone());
    next.bias = next.forward(means);
    *next = next.clone().after_scaling(scales.recip());
}

/// For each column, the factor that takes `inputs` nearest to `targets`.
fn slopes(inputs: Tensor<2>, targets: Tensor<2>) -> Tensor<2> {
    let products = (inputs.clone() * targets).mean_dim(0);
    (products + RIDGE * SLOPE) / (inputs.square().mean_dim(0) + RIDGE)
}

/// Spares the `kept` lowest layers, and their mirror images in a decoder.
pub(super) fn randomize(network: &mut dyn Network, kept: usize, seed: u64) {
    let mut generator = Generator::stream(seed, Stream::Weights);
    let mut level = 0.0;
    let mut layers = network.plain_layers();
    let depth = network.encoder().depth();
    for (index, (layer, activation)) in layers.iter_mut().zip(network.all_activations()).enumerate()
    {
        if index.min(2 * depth - 1 - index) >= kept {
            let device = layer.weight.device();
            *layer = Dense::random(layer.dims(), activation, level, &mut generator, &device);
        }
        level = if activation == Activation::Sigmoid {
            0.5
        } else {
            0.0
        };
    }
    network.store(layers);
}
