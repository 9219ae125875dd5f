//! A network's formulas, written once over the primitives.

use burn::Tensor;
use burn::nn::Linear;
use burn_rbm_kernels::Thinning;

use super::{Activation, Dense, Encoder};
use crate::batch::Rows;
use crate::layer::Layer;
use crate::primitives::{Gradient, Primitives, Term};
use crate::{Standardization, VisibleLayer};

/// An encoder, and the layers that may follow it.
pub(crate) trait Network {
    fn encoder(&self) -> &Encoder;

    fn head(&self) -> &[Linear];

    /// The units that the last layer of the head gives the logits of.
    fn targets(&self) -> Option<(VisibleLayer, Option<&Standardization>)>;

    /// The encoder's layers, then the head's.
    fn layers_mut(&mut self) -> Vec<&mut Linear>;

    /// Those of a head mirror the encoder's, up to the logits.
    fn all_activations(&self) -> Vec<Activation> {
        let own = self.encoder().activations();
        let mirrored = own.iter().rev().skip(1);
        let hidden = mirrored.take(self.head().len().saturating_sub(1));
        let logits = self.head().last().map(|_| Activation::Identity);
        own.iter().chain(hidden).copied().chain(logits).collect()
    }

    fn all_layers(&self) -> Vec<Dense> {
        let layers = self.encoder().layers().iter().chain(self.head());
        layers.map(Dense::of).collect()
    }

    fn plain_layers(&self) -> Vec<Dense> {
        self.all_layers().into_iter().map(Dense::plain).collect()
    }

    fn store(&mut self, values: Vec<Dense>) {
        (values.into_iter().zip(self.layers_mut())).for_each(|(new, layer)| new.store_in(layer));
    }
}

/// A [`Network`] in the form that the primitives `P` work on.
pub(crate) struct Net<P: Primitives> {
    pub(crate) ops: P,
    inputs: Layer<P>,
    pub(crate) layers: Vec<Dense<P::Matrix>>,
    activations: Vec<Activation>,
    /// The layers that are the encoder's.
    depth: usize,
    targets: Option<Layer<P>>,
}

impl<P: Primitives> Net<P> {
    /// `layers` are the network's own, in their graph or out of it.
    pub(crate) fn new(ops: P, network: &dyn Network, layers: Vec<Dense>) -> Self {
        let encoder = network.encoder();
        let options = (
            &ops.device().clone().without_autodiff(),
            layers[0].weight.dtype(),
        );
        // The dense layers have the biases.
        let units = |layout: VisibleLayer, scaling| {
            let zeros = Tensor::zeros([1, layout.width()], options);
            Layer::new(ops.clone(), layout, zeros, None, scaling)
        };
        Self {
            inputs: units(encoder.input_layer().clone(), encoder.standardization()),
            targets: (network.targets()).map(|(layer, scaling)| units(layer, scaling)),
            layers: (layers.into_iter())
                .map(|layer| layer.map(|tensor| ops.load(tensor)))
                .collect(),
            activations: network.all_activations(),
            depth: encoder.depth(),
            ops,
        }
    }

    pub(crate) fn load_rows(&self, rows: Tensor<2>) -> P::Matrix {
        self.load_batch(Rows::Dense(rows))
    }

    pub(crate) fn load_batch(&self, rows: Rows) -> P::Matrix {
        self.inputs.encode(self.ops.load_batch(rows))
    }

    pub(crate) fn tensors(&self) -> Vec<Dense> {
        let unload = |layer: &Dense<_>| layer.clone().map(|matrix| self.ops.unload(&matrix));
        self.layers.iter().map(unload).collect()
    }

    /// The width of the last layer.
    pub(crate) fn outputs(&self) -> usize {
        self.ops.dims(&self.layers[self.layers.len() - 1].bias)[1]
    }

    fn step(&self, index: usize, inputs: &P::Matrix) -> P::Matrix {
        let Dense { weight, bias } = &self.layers[index];
        self.activations[index].forward(&self.ops, self.ops.up(inputs, weight), bias)
    }

    fn through(&self, layers: std::ops::Range<usize>, inputs: P::Matrix) -> P::Matrix {
        layers.fold(inputs, |inputs, index| self.step(index, &inputs))
    }

    /// The head's last outputs, from the encoder's.
    fn logits_of(&self, features: P::Matrix) -> P::Matrix {
        self.through(self.depth..self.layers.len(), features)
    }

    fn features(&self, rows: impl Into<Rows>) -> P::Matrix {
        self.through(0..self.depth, self.load_batch(rows.into()))
    }

    pub(super) fn logits(&self, rows: Tensor<2>) -> Tensor<2> {
        self.ops.unload(&self.logits_of(self.features(rows)))
    }

    fn means(&self, logits: P::Matrix) -> P::Matrix {
        match &self.targets {
            Some(targets) => targets.means(logits),
            None => logits,
        }
    }

    /// The targets' means in their own units, from the encoder's outputs.
    pub(super) fn decode(&self, features: P::Matrix) -> Tensor<2> {
        let means = self.means(self.logits_of(features));
        self.ops.unload(&match &self.targets {
            Some(targets) => targets.decode(means),
            None => means,
        })
    }

    /// The encoder's outputs.
    pub(crate) fn encode(&self, rows: impl Into<Rows>) -> Tensor<2> {
        self.ops.unload(&self.features(rows))
    }

    /// The targets' means in their own units.
    pub(crate) fn predict(&self, rows: impl Into<Rows>) -> Tensor<2> {
        self.decode(self.features(rows))
    }

    /// The gradient of the batch mean of the targets' cross-entropy, for all but the `frozen` lowest
    /// layers. There is a mask, or none, for the inputs of each layer.
    ///
    /// Each weight's gradient is one thin term, so a step can go into the weights in place.
    pub(crate) fn gradients(
        &self,
        inputs: P::Matrix,
        targets: &P::Matrix,
        masks: &[Option<Thinning>],
        frozen: usize,
    ) -> Vec<Dense<Gradient<P::Matrix>>> {
        let ops = &self.ops;
        let share = 1.0 / ops.dims(&inputs)[0] as f32;
        // What each layer is given, before and after its mask.
        let mut given = Vec::new();
        let mut outputs = inputs;
        for (index, mask) in masks.iter().enumerate() {
            let thinned = mask.map_or_else(|| outputs.clone(), |mask| ops.thin(&outputs, mask));
            let next = self.step(index, &thinned);
            given.push((std::mem::replace(&mut outputs, next), thinned));
        }

        // For binary, categorical and Gaussian targets alike, this is the slope at the logits.
        let mut slopes = ops.add_scaled(self.means(outputs), targets, -1.0);
        let mut gradients = Vec::new();
        for (index, (whole, thinned)) in given.into_iter().enumerate().skip(frozen).rev() {
            let term = Term {
                left: thinned,
                right: slopes.clone(),
                scale: share,
            };
            gradients.push(Dense {
                weight: Gradient::low_rank(vec![term]),
                bias: Gradient::dense(ops.column_sums(&[(&slopes, share)])),
            });
            if index > frozen {
                slopes = ops.down(&slopes, &self.layers[index].weight);
                if let Some(mask) = masks[index] {
                    slopes = ops.thin(&slopes, mask);
                }
                slopes = self.activations[index - 1].backward(ops, slopes, &whole);
            }
        }
        gradients.reverse();
        gradients
    }
}

/// Evaluates `$body` with the network in the fastest form that keeps its graph and its precision,
/// and those of the `$input`.
macro_rules! with_net {
    ($network:expr, $input:expr, |$net:ident| $body:expr) => {{
        let layers = $network.all_layers();
        let network = $network;
        let device = network.encoder().device();
        let tuned = $crate::primitives::Tuned::keeping(&layers[0].weight, &[$input]);
        $crate::primitives::with_primitives!(tuned, or & device, |ops| {
            let $net = $crate::network::Net::new(ops, network, layers);
            $body
        })
    }};
}
pub(super) use with_net;
