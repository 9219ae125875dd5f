//! From a stack to feed-forward layers.

use super::Dbn;
use crate::network::Dense;
use crate::tensors::tensor;
use crate::{Activation, Autoencoder, Encoder, Rbm, Standardization, Units};

impl Dbn {
    /// Sigmoid layers whose outputs are the stack's [hidden probabilities](Self::hidden_probs).
    pub fn encoder(&self) -> Encoder {
        let lowest = &self.layers()[0];
        let layers = self.layers().iter().enumerate().map(|(index, rbm)| {
            let layer = match scaling(rbm).filter(|_| index > 0) {
                Some([means, deviations]) => upward(rbm).after_standardizing(means, deviations),
                None => upward(rbm),
            };
            (layer, Activation::Sigmoid)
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
    /// above the lowest layer gives way to the sigmoid that touches it at ½.
    pub fn unroll(&self) -> Autoencoder {
        let decoder = self.layers().iter().enumerate().rev().map(|(index, rbm)| {
            let Some([means, deviations]) = scaling(rbm).filter(|_| index > 0) else {
                return downward(rbm);
            };
            let units = rbm.visible_layer().variables();
            let mask = units.map(|(units, _)| f32::from(units == Units::Gaussian));
            let mask = tensor(mask.collect(), means.dims(), &means.device());
            let scales = deviations * (mask.clone() * 3.0 + 1.0);
            downward(rbm).then_affine(scales, means * 4.0 - mask * 2.0)
        });
        Autoencoder::from_parts(self.encoder(), decoder)
    }
}

fn scaling(rbm: &Rbm) -> Option<[burn::Tensor<2>; 2]> {
    rbm.standardization().map(Standardization::plain_rows)
}

/// From standardized values to the hidden units' inputs.
fn upward(rbm: &Rbm) -> Dense {
    let tensors = rbm.plain_tensors();
    let layer = Dense {
        weight: tensors.weight,
        bias: tensors.hidden_bias,
    };
    match tensors.visible_shape {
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
