//! A network's formulas, written once over the primitives.

use std::iter::zip;

use burn::Tensor;
use burn::nn::Linear;
use burn_rbm_kernels::Thinning;

use super::convolution::Pooled;
use super::{Activation, Dense, Encoder};
use crate::batch::Rows;
use crate::convolution::Cuts;
use crate::layer::Layer;
use crate::primitives::{Gradient, Primitives, Term};
use crate::{Standardization, VisibleLayer};

/// An encoder, and the layers that may follow it.
pub(crate) trait Network {
    fn encoder(&self) -> &Encoder;

    fn head(&self) -> &[Linear];

    /// The units that the last layer of the head gives the logits of.
    fn targets(&self) -> Option<(VisibleLayer, Option<&Standardization>)>;

    /// Weights from the standardized inputs straight to the targets, which training leaves as they are.
    fn shortcut(&self) -> Option<Tensor<2>> {
        None
    }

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
    /// Those of the lowest layers, if they are convolutional.
    pub(super) cuts: Vec<Cuts>,
    targets: Option<Layer<P>>,
    shortcut: Option<P::Matrix>,
}

/// What the way back needs of one layer's way forward.
struct Pass<M> {
    /// What the weights multiplied: the inputs after their mask, or their patches.
    factors: M,
    pooled: Option<Pooled<M>>,
    outputs: M,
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
        let shortcut = network
            .shortcut()
            .map(|weight| match ops.device().is_autodiff() {
                true => weight,
                false => weight.without_autodiff(),
            });
        let cuts =
            zip(encoder.windows(), encoder.columns()).map(|(window, filters)| window.cuts(filters));
        Self {
            shortcut: shortcut.map(|weight| ops.load(weight.cast(options.1))),
            cuts: cuts.collect(),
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

    fn step(&self, index: usize, inputs: P::Matrix) -> Pass<P::Matrix> {
        let (ops, layer, activation) = (&self.ops, &self.layers[index], self.activations[index]);
        let Some(cuts) = self.cuts.get(index) else {
            return Pass {
                outputs: activation.forward(ops, ops.up(&inputs, &layer.weight), &layer.bias),
                factors: inputs,
                pooled: None,
            };
        };
        let patches = ops.gather(&inputs, &cuts.patches);
        let pooled = Pooled::new(ops, &patches, layer, activation, cuts);
        Pass {
            factors: patches,
            outputs: ops.scatter(&pooled.outputs, &cuts.pooled),
            pooled: Some(pooled),
        }
    }

    fn through(&self, layers: std::ops::Range<usize>, inputs: P::Matrix) -> P::Matrix {
        let through = |inputs| {
            layers
                .clone()
                .fold(inputs, |inputs, index| self.step(index, inputs).outputs)
        };
        match self.part_rows().filter(|_| layers.start == 0) {
            Some(few) => self.ops.map_parts(&inputs, few, through),
            None => through(inputs),
        }
    }

    /// The rows that a convolutional network works on at a time: few enough for their patches to stay in
    /// a cache, yet enough to pay for reading any large dense weights.
    fn part_rows(&self) -> Option<usize> {
        const WEIGHTS_A_ROW: usize = 1 << 16;
        let few = self.cuts.iter().map(|cuts| cuts.at_once).min()?;
        let sizes = self
            .layers
            .iter()
            .map(|layer| self.ops.dims(&layer.weight).iter().product::<usize>());
        Some(few.max((sizes.sum::<usize>() / WEIGHTS_A_ROW).min(32)))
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
        let inputs = self.load_batch(rows.into());
        let direct =
            (self.shortcut.iter()).map(|weight| self.ops.unload(&self.ops.up(&inputs, weight)));
        direct.fold(
            self.decode(self.through(0..self.depth, inputs.clone())),
            Tensor::add,
        )
    }

    /// What the head is to give for `inputs` that have these `quantities`.
    pub(crate) fn residuals(&self, inputs: &P::Matrix, quantities: Tensor<2>) -> P::Matrix {
        let ops = &self.ops;
        let less_direct = |left, weight| ops.add_scaled(left, &ops.up(inputs, weight), -1.0);
        let left = self.shortcut.iter().fold(ops.load(quantities), less_direct);
        self.targets
            .iter()
            .fold(left, |left, targets| targets.encode(left))
    }

    /// The gradient of the batch mean of the targets' cross-entropy, for all but the `frozen` lowest
    /// layers. There is a mask, or none, for the inputs of each layer.
    ///
    /// A dense layer's gradient is thin, so a step can go into the weights in place.
    pub(crate) fn gradients(
        &self,
        inputs: P::Matrix,
        targets: &P::Matrix,
        masks: &[Option<Thinning>],
        frozen: usize,
    ) -> Vec<Dense<Gradient<P::Matrix>>> {
        let ops = &self.ops;
        let share = 1.0 / ops.dims(&inputs)[0] as f32;
        let Some(few) = self.part_rows() else {
            return self.backpropagate(inputs, targets, masks, frozen, share);
        };
        let parts = ops.by_parts(&inputs, few, |part, first| {
            let targets = ops.select(targets, &Vec::from_iter((first..).take(ops.dims(&part)[0])));
            let from_here = |mask: Thinning| Thinning {
                noise: mask.noise.starting_at(first),
                ..mask
            };
            let masks = Vec::from_iter(masks.iter().map(|mask| mask.map(from_here)));
            self.backpropagate(part, &targets, &masks, frozen, share)
        });
        let add = |(sum, part): (Dense<Gradient<_>>, Dense<_>)| Dense {
            weight: sum.weight.plus(ops, part.weight),
            bias: sum.bias.plus(ops, part.bias),
        };
        let sum = parts
            .into_iter()
            .reduce(|sum, part| zip(sum, part).map(add).collect());
        sum.unwrap_or_default()
    }

    /// The same for some rows of a batch, of which each has this `share`.
    fn backpropagate(
        &self,
        inputs: P::Matrix,
        targets: &P::Matrix,
        masks: &[Option<Thinning>],
        frozen: usize,
        share: f32,
    ) -> Vec<Dense<Gradient<P::Matrix>>> {
        let ops = &self.ops;
        let mut passes = Vec::new();
        let mut outputs = inputs;
        for (index, mask) in masks.iter().enumerate() {
            let thinned = mask.map_or_else(|| outputs.clone(), |mask| ops.thin(&outputs, mask));
            passes.push(self.step(index, thinned));
            outputs = passes[index].outputs.clone();
        }

        // For binary, categorical and Gaussian targets alike, this is the slope at the logits.
        let mut slopes = ops.add_scaled(self.means(outputs), targets, -1.0);
        let mut gradients = Vec::new();
        for (index, pass) in passes.into_iter().enumerate().skip(frozen).rev() {
            let (activation, cuts) = (self.activations[index], self.cuts.get(index));
            slopes = match pass.pooled.zip(cuts) {
                Some((pooled, cuts)) => pooled.backward(ops, &slopes, activation, cuts),
                None => activation.backward(ops, slopes, &pass.outputs),
            };
            let term = Term {
                left: pass.factors,
                right: slopes.clone(),
                scale: share,
            };
            let mut weight = Gradient::low_rank(vec![term]);
            if cuts.is_some() {
                weight = Gradient::dense(ops.densify(&weight, &self.layers[index].weight));
            }
            gradients.push(Dense {
                weight,
                bias: Gradient::dense(ops.column_sums(&[(&slopes, share)])),
            });
            if index > frozen {
                slopes = ops.down(&slopes, &self.layers[index].weight);
                if let Some(cuts) = cuts {
                    slopes = ops.scatter(&slopes, &cuts.patches);
                }
                if let Some(mask) = masks[index] {
                    slopes = ops.thin(&slopes, mask);
                }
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
