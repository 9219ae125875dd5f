//! A convolutional RBM's formulas, written once over the primitives.

use burn::Tensor;
use burn_rbm_kernels::{Noise, Pooling};

use super::{ConvRbm, Cuts};
use crate::batch::Rows;
use crate::layer::Layer;
use crate::machine::Parameters;
use crate::primitives::{Gradient, Primitives, Term, block_log_sums};
use crate::tensors::tensor;

/// A [`ConvRbm`] in the form that the primitives `P` work on.
pub(crate) struct ConvMachine<P: Primitives> {
    pub(crate) ops: P,
    /// The weights have a row for each value of a patch, and the visible bias a column for each channel.
    pub(crate) parameters: Parameters<P::Matrix>,
    /// Without its bias.
    pixels: Layer<P>,
    pub(crate) cuts: Cuts,
    /// A row for each channel, with ones at its columns of a picture.
    channels: P::Matrix,
    /// The same for a patch.
    patch_channels: P::Matrix,
}

/// Some pictures, and what the hidden units make of them.
pub(crate) struct Phase<M> {
    pub(crate) pictures: M,
    pub(crate) patches: M,
    pub(crate) probs: M,
}

impl<P: Primitives> ConvMachine<P> {
    /// The `tensors` are those of `rbm`, in their graph or out of it.
    pub(crate) fn new(ops: P, rbm: &ConvRbm, tensors: Parameters<Tensor<2>>) -> Self {
        let window = rbm.window();
        let shape = window.input();
        let device = ops.device().clone().without_autodiff();
        let dtype = tensors.weight.dtype();
        let marks = |channels: Vec<usize>| {
            let of = |wanted| channels.iter().map(move |&own| f32::from(own == wanted));
            let values = (0..shape.channels).flat_map(of).collect();
            ops.load(tensor(values, [shape.channels, channels.len()], &device).cast(dtype))
        };
        let in_patch = (0..window.patch()).map(|value| value / window.size().pow(2));
        let zeros = Tensor::zeros([1, shape.values()], (&device, dtype));
        let layout = rbm.visible_layer().clone();
        Self {
            pixels: Layer::new(ops.clone(), layout, zeros, None, rbm.standardization()),
            cuts: window.cuts(rbm.filters()),
            channels: marks(shape.column_channels().collect()),
            patch_channels: marks(in_patch.collect()),
            parameters: tensors.map(|tensor| ops.load(tensor)),
            ops,
        }
    }

    pub(crate) fn load(&self, rows: impl Into<Rows>) -> P::Matrix {
        self.pixels.encode(self.ops.load_batch(rows.into()))
    }

    pub(crate) fn visible(&self) -> Layer<P> {
        (self.pixels).with_bias(self.ops.up(&self.parameters.visible_bias, &self.channels))
    }

    pub(crate) fn phase(&self, pictures: P::Matrix) -> Phase<P::Matrix> {
        let Self {
            ops,
            cuts,
            parameters,
            ..
        } = self;
        let patches = ops.gather(&pictures, &cuts.patches);
        let inputs = ops.up(&patches, &parameters.weight);
        Phase {
            probs: ops.block_probs(inputs, &parameters.hidden_bias, cuts.block),
            pictures,
            patches,
        }
    }

    /// A row for each picture: the probability that each block has a unit on.
    pub(crate) fn pooled(&self, pictures: P::Matrix) -> P::Matrix {
        let Self { ops, cuts, .. } = self;
        ops.map_parts(&pictures, cuts.at_once, |part| {
            let pooled = ops.pool(&self.phase(part).probs, cuts.block, Pooling::Sum);
            ops.scatter(&pooled, &cuts.pooled)
        })
    }

    /// The `noise` starts at the first picture.
    pub(crate) fn draw_hidden(&self, probs: &P::Matrix, noise: Noise) -> P::Matrix {
        let noise = noise.starting_at(noise.first_row() * self.cuts.pooled.dims()[0]);
        self.ops.block_draw(probs, self.cuts.block, noise)
    }

    /// The pixels' inputs from the `hidden` units.
    pub(crate) fn down(&self, hidden: &P::Matrix) -> P::Matrix {
        let patches = self.ops.down(hidden, &self.parameters.weight);
        self.ops.scatter(&patches, &self.cuts.patches)
    }

    pub(crate) fn free_energy(&self, pictures: &P::Matrix) -> Tensor<1> {
        let Self {
            ops,
            cuts,
            parameters,
            ..
        } = self;
        let inputs = ops.up(&ops.gather(pictures, &cuts.patches), &parameters.weight);
        let logits = ops.unload(&ops.add_bias(inputs, &parameters.hidden_bias));
        let log_sums = block_log_sums(logits, cuts.block);
        let of_blocks = log_sums.reshape([ops.dims(pictures)[0], cuts.pooled.width()]);
        self.visible().energy(pictures) - of_blocks.sum_dim(1).squeeze_dim(1)
    }

    /// The gradient of the `data`'s mean free energy less the `model`'s, for as many pictures of each.
    /// That of a parameter is divided by the number of places that share it.
    pub(crate) fn contrast(
        &self,
        data: &Phase<P::Matrix>,
        model: &Phase<P::Matrix>,
    ) -> Parameters<P::Matrix> {
        let ops = &self.ops;
        let of_a_place = (ops.dims(&data.probs)[0] as f32).recip();
        let of_a_pixel = self.share_of_a_pixel(&data.pictures);
        let term = |phase: &Phase<P::Matrix>, scale| Term {
            left: phase.patches.clone(),
            right: phase.probs.clone(),
            scale,
        };
        let terms = Gradient::low_rank(vec![term(model, of_a_place), term(data, -of_a_place)]);
        let pixels =
            ops.column_sums(&[(&model.pictures, of_a_pixel), (&data.pictures, -of_a_pixel)]);
        Parameters {
            weight: ops.densify(&terms, &self.parameters.weight),
            visible_bias: ops.down(&pixels, &self.channels),
            hidden_bias: ops.column_sums(&[(&model.probs, of_a_place), (&data.probs, -of_a_place)]),
            visible_shape: None,
            hidden_shape: None,
        }
    }

    /// The `gradient` as if each channel had its mean over these `pictures` subtracted.
    pub(crate) fn centered(
        &self,
        mut gradient: Parameters<P::Matrix>,
        pictures: &P::Matrix,
    ) -> Parameters<P::Matrix> {
        let ops = &self.ops;
        let sums = ops.column_sums(&[(pictures, self.share_of_a_pixel(pictures))]);
        let means = ops.up(&ops.down(&sums, &self.channels), &self.patch_channels);
        let common = ops.up(&ops.transposed(&means), &gradient.hidden_bias);
        gradient.weight = ops.add_scaled(gradient.weight, &common, -1.0);
        let shift = ops.up(&means, &gradient.weight);
        gradient.hidden_bias = ops.add_scaled(gradient.hidden_bias, &shift, -1.0);
        gradient
    }

    /// Subtracts each filter's mean from it.
    pub(crate) fn zero_the_sums(&mut self) {
        let weight = &mut self.parameters.weight;
        let means = self
            .ops
            .column_sums(&[(weight, -(self.ops.dims(weight)[0] as f32).recip())]);
        *weight = self.ops.add_bias(weight.clone(), &means);
    }

    /// Among all those of one channel.
    fn share_of_a_pixel(&self, pictures: &P::Matrix) -> f32 {
        let [count, values] = self.ops.dims(pictures);
        self.ops.dims(&self.channels)[0] as f32 / (count * values) as f32
    }
}
