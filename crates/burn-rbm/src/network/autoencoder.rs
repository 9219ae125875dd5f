//! An encoder, and the layers that lead back from it.

use burn::Tensor;
use burn::module::Module;
use burn::nn::Linear;

use super::net::with_net;
use super::{Activation, Dense, Encoder, Network, refit};
use crate::machine::accept;
use crate::primitives::Primitives;
use crate::{Examples, Result, Standardization, VisibleLayer};

/// An [`Encoder`], and a decoder that mirrors it with weights of its own.
/// [`Dbn::unroll`](crate::Dbn::unroll) makes one, and a [`FineTuner`](crate::FineTuner) trains it.
///
/// The decoder ends in each input's mean: a sigmoid for a binary input, a softmax for a categorical
/// group, and the value itself for a Gaussian one. On an autodiff device the methods that take a
/// tensor are differentiable.
#[derive(Module, Debug)]
pub struct Autoencoder {
    encoder: Encoder,
    decoder: Vec<Linear>,
}

impl Autoencoder {
    /// The caller has checked that the decoder mirrors the encoder.
    pub(crate) fn from_parts(encoder: Encoder, decoder: impl IntoIterator<Item = Dense>) -> Self {
        let device = encoder.device();
        let layers = decoder.into_iter();
        let decoder = layers.map(|layer| layer.into_linear(&device)).collect();
        Self { encoder, decoder }
    }

    /// The way from the inputs to the code.
    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// New modules for the way back. Each but the last is followed by the activation of the
    /// encoder's layer of its width. The last gives logits, and Gaussian values in their own units.
    pub fn decoder_linears(&self) -> Vec<Linear> {
        let mut layers = Vec::from_iter(self.decoder.iter().map(|layer| Dense::of(layer).plain()));
        let scaling = (self.encoder.standardization()).map(Standardization::plain_rows);
        if let Some(([means, deviations], last)) = scaling.zip(layers.last_mut()) {
            *last = last.clone().then_affine(deviations, means);
        }
        let device = self.encoder.device();
        let layers = layers.into_iter();
        layers.map(|layer| layer.into_linear(&device)).collect()
    }

    /// The inputs' means for each row of `codes`.
    pub fn decode(&self, codes: Tensor<2>) -> Result<Tensor<2>> {
        let weight = self.decoder[0].weight.val();
        let codes = accept(codes, "code units", weight.dims()[0], &weight)?;
        Ok(with_net!(self, &codes, |net| net.decode(net.ops.load(codes))))
    }

    /// Encodes and decodes.
    pub fn reconstruct(&self, inputs: Tensor<2>) -> Result<Tensor<2>> {
        let inputs = self.encoder.accept(inputs)?;
        Ok(with_net!(self, &inputs, |net| net.predict(inputs)))
    }

    /// [`Encoder::with_activation`] for both halves: `code` follows the encoder's last layer, and
    /// `hidden` the others.
    pub fn with_activations(
        self,
        hidden: Activation,
        code: Activation,
        data: &dyn Examples,
    ) -> Result<Self> {
        let mut wanted = vec![hidden; self.encoder.depth() - 1];
        wanted.push(code);
        let mut changed = self.clone();
        changed.encoder = changed.encoder.with_activations(wanted);
        changed.store(refit::layers(&self, &changed.all_activations(), data)?);
        Ok(changed)
    }

    /// The same shape with random weights: the network without its pretraining.
    #[must_use]
    pub fn randomized(self, seed: u64) -> Self {
        self.randomized_above(0, seed)
    }

    /// [`randomized`](Self::randomized), but for the lowest `kept` layers and their mirror images.
    #[must_use]
    pub fn randomized_above(mut self, kept: usize, seed: u64) -> Self {
        refit::randomize(&mut self, kept, seed);
        self
    }
}

impl Network for Autoencoder {
    fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    fn head(&self) -> &[Linear] {
        &self.decoder
    }

    fn targets(&self) -> Option<(VisibleLayer, Option<&Standardization>)> {
        let encoder = &self.encoder;
        Some((encoder.input_layer().clone(), encoder.standardization()))
    }

    fn layers_mut(&mut self) -> Vec<&mut Linear> {
        let mut layers = self.encoder.layers_mut();
        layers.extend(&mut self.decoder);
        layers
    }
}
