//! From a stack to feed-forward layers.

use super::Dbn;
use crate::network::Dense;
use crate::tensors::tensor;
use crate::{Activation, Autoencoder, Encoder, Rbm, Standardization, Units};

impl Dbn {
    /// Layers whose outputs are the stack's [features](Self::hidden_probs): sigmoid ones for binary
    /// hidden units, and linear ones for Gaussian units.
    ///
    /// The mean of a rectified unit is no such layer's output, so this is only a start for fine-tuning.
    /// A `relu` unit gives its likeliest value, and a `drelu` unit a line with its two sides' mean slope.
    pub fn encoder(&self) -> Encoder {
        let lowest = &self.layers()[0];
        let layers = self.layers().iter().enumerate().map(|(index, rbm)| {
            let layer = match scaling(rbm).filter(|_| index > 0) {
                Some([means, deviations]) => upward(rbm).after_standardizing(means, deviations),
                None => upward(rbm),
            };
            let activation = activation_of(rbm.hidden_units());
            (layer, activation.expect("a stack has no other units"))
        });
        let standardization = lowest.standardization().map(Standardization::copied);
        Encoder::new(
            lowest.visible_layer().clone(),
            standardization,
            layers,
            &self.device(),
        )
    }

    /// The [`encoder`](Self::encoder), and a decoder that starts from the same weights transposed
    /// (Hinton and Salakhutdinov 2006).
    ///
    /// It [reconstructs](Self::reconstruct) as the stack does, except that the mean of a Gaussian unit
    /// above a binary layer gives way to the sigmoid that touches it at ½.
    pub fn unroll(&self) -> Autoencoder {
        let decoder = self.layers().iter().enumerate().rev().map(|(index, rbm)| {
            let Some([means, deviations]) = scaling(rbm).filter(|_| index > 0) else {
                return downward(rbm);
            };
            if self.layers()[index - 1].hidden_units() != Units::Bernoulli {
                return downward(rbm).then_affine(deviations, means);
            }
            let units = rbm.visible_layer().variables();
            let mask = units.map(|(units, _)| f32::from(units == Units::Gaussian));
            let mask = tensor(mask.collect(), means.dims(), &means.device());
            let scales = deviations * (mask.clone() * 3.0 + 1.0);
            downward(rbm).then_affine(scales, means * 4.0 - mask * 2.0)
        });
        Autoencoder::from_parts(self.encoder(), decoder)
    }
}

/// `None` for hidden units that a stack cannot have.
pub(super) fn activation_of(units: Units) -> Option<Activation> {
    match units {
        Units::Bernoulli => Some(Activation::Sigmoid),
        Units::Relu => Some(Activation::Relu),
        Units::Gaussian | Units::Drelu => Some(Activation::Identity),
        _ => None,
    }
}

fn scaling(rbm: &Rbm) -> Option<[burn::Tensor<2>; 2]> {
    rbm.standardization().map(Standardization::plain_rows)
}

/// From standardized values to the hidden units' inputs.
fn upward(rbm: &Rbm) -> Dense {
    let tensors = rbm.plain_tensors();
    let mut layer = Dense {
        weight: tensors.weight,
        bias: tensors.hidden_bias,
    };
    if let Some(shape) = tensors.hidden_shape {
        // The shape starts with each side's `ln γ`, and the mean's slope there is `1/γ`.
        let sides = shape.dims()[0].min(2);
        let slopes = (-shape.narrow(0, 0, sides)).exp().mean_dim(0);
        layer = layer.then_affine(slopes.clone(), slopes.zeros_like());
    }
    match rbm.log_variance().and(tensors.visible_shape) {
        Some(logs) => layer.after_scaling((-logs).exp()),
        None => layer,
    }
}

/// From hidden probabilities to logits, and to standardized means.
fn downward(rbm: &Rbm) -> Dense {
    let tensors = rbm.plain_tensors();
    Dense {
        weight: tensors.weight.transpose() * rbm.keep_rate(),
        bias: tensors.visible_bias,
    }
}
