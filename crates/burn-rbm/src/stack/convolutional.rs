//! A stack whose lowest layers are convolutional.

use burn::Tensor;
use burn::module::Module;
use burn::tensor::Device;

use super::Dbn;
use super::pretraining::is_new;
use crate::batch::Rows;
use crate::error::{require, require_depth, require_device, require_size, require_some};
use crate::machine::Compute;
use crate::network::Dense;
use crate::primitives::{Primitives, with_primitives};
use crate::training::TrainingData;
use crate::{
    Activation, ConvRbm, Encoder, Examples, Features, Rbm, Result, Standardization, Stop, Trained,
    Trainer, Units,
};

/// [`ConvRbm`]s of which each models the pooled probabilities of the one below, and any dense RBMs on top.
///
/// ```
/// use burn_rbm::burn::{Tensor, nn::conv::Conv2dConfig};
/// use burn_rbm::{Activation, Backend, ConvRbmConfig, ConvStack, PictureShape, TrainerConfig};
///
/// let device = Backend::default().device()?;
/// let data = Tensor::<2>::from_floats([[1., 0.], [0., 1.]], &device).repeat_dim(1, 50);
/// let [mut first, mut second] = [[1, 4], [4, 8]].map(|sizes| Conv2dConfig::new(sizes, [3, 3]).init(&device));
///
/// let lower = ConvRbmConfig::new(PictureShape::grey(10, 10), 4, 3).init(&device)?;
/// let upper = ConvRbmConfig::new(lower.output(), 8, 3).init(&device)?;
/// let stack = ConvStack::new(vec![lower, upper], Vec::new())?;
/// let stack = stack.pretrain(&data, |_| TrainerConfig::new().init())?;
/// let encoder = stack.encoder().with_activation(Activation::Relu, &data)?;
/// encoder.initialize_convolutions([&mut first, &mut second])?;
/// # Ok::<(), burn_rbm::Error>(())
/// ```
#[derive(Module, Debug)]
pub struct ConvStack {
    convolutions: Vec<ConvRbm>,
    dense: Option<Dbn>,
}

impl ConvStack {
    /// Stacks these RBMs, the lowest first. Each convolution above the first takes the
    /// [`output`](ConvRbm::output) of the one below, as binary pixels. The `dense` layers are as in a [`Dbn`].
    pub fn new(convolutions: Vec<ConvRbm>, dense: Vec<Rbm>) -> Result<Self> {
        require_some("the number of convolutional layers", convolutions.len())?;
        for [below, layer] in convolutions.array_windows() {
            let (found, wanted) = (layer.window().input(), below.output());
            require(
                found == wanted && !layer.visible_layer().has(Units::Gaussian),
                "the pictures of a convolutional layer",
                "binary ones of the shape that the layer below gives",
                format_args!("{found} above {wanted}"),
            )?;
            require_device(&layer.device(), &below.device())?;
        }
        if let Some((top, layer)) = convolutions.last().zip(dense.first()) {
            require_size("visible units", top.output().values(), layer.dims()[0])?;
            let types = layer.visible_layer().types();
            let fits = types
                .iter()
                .all(|units| matches!(units, Units::Bernoulli | Units::Gaussian));
            require(
                fits,
                "the units above a convolution",
                "binary or Gaussian",
                "others",
            )?;
            require_device(&layer.device(), &top.device())?;
        }
        Ok(Self {
            dense: (!dense.is_empty()).then(|| Dbn::new(dense)).transpose()?,
            convolutions,
        })
    }

    /// The convolutional layers, from the lowest up.
    pub fn convolutions(&self) -> &[ConvRbm] {
        &self.convolutions
    }

    /// The layers above them.
    pub fn dense_layers(&self) -> &[Rbm] {
        self.dense.as_ref().map_or(&[], Dbn::layers)
    }

    /// The number of outputs of each layer, from the lowest up.
    pub fn widths(&self) -> Vec<usize> {
        let pooled = self.convolutions.iter().map(|rbm| rbm.output().values());
        pooled
            .chain(self.dense_layers().iter().map(|rbm| rbm.dims()[1]))
            .collect()
    }

    /// The number of layers of both kinds.
    pub fn depth(&self) -> usize {
        self.convolutions.len() + self.dense_layers().len()
    }

    /// The device that holds the parameters.
    pub fn device(&self) -> Device {
        self.convolutions[0].device()
    }

    /// The lowest `depth` layers, which share their parameters with these.
    pub fn truncated(&self, depth: usize) -> Result<Self> {
        require_depth(depth, self.depth())?;
        let lower = depth.min(self.convolutions.len());
        Self::new(
            self.convolutions[..lower].to_vec(),
            self.dense_layers()[..depth - lower].to_vec(),
        )
    }

    /// The top layer's probabilities. On an autodiff device they are differentiable.
    pub fn hidden_probs(&self, inputs: Tensor<2>) -> Result<Tensor<2>> {
        let pooled =
            (self.convolutions.iter()).try_fold(inputs, |rows, rbm| rbm.hidden_probs(rows))?;
        (self.dense.iter()).try_fold(pooled, |rows, dense| dense.hidden_probs(rows))
    }

    /// [`hidden_probs`](Self::hidden_probs) as a data set, which is never held in memory whole.
    pub fn features<'a>(&self, data: &'a dyn Examples) -> Result<Features<'a>> {
        self.convolutions[0].check(data)?;
        let device = self.device().without_autodiff();
        let compute = with_primitives!(&device, |ops| self.way_up(ops));
        Ok(Features::new(
            data,
            compute,
            self.widths()[self.depth() - 1],
            device,
        ))
    }

    /// Layers whose outputs are the stack's [features](Self::hidden_probs), as with [`Dbn::encoder`].
    pub fn encoder(&self) -> Encoder {
        let lower = self.convolutions.iter().map(|rbm| {
            let tensors = rbm.plain_tensors();
            let layer = Dense {
                weight: tensors.weight,
                bias: tensors.hidden_bias,
            };
            (layer, Activation::Sigmoid)
        });
        let upper = self.dense.iter().map(Dbn::encoder);
        let upper = upper.flat_map(|encoder| {
            encoder
                .folded()
                .into_iter()
                .zip(encoder.activations().to_vec())
        });
        let lowest = &self.convolutions[0];
        let scaling = lowest.standardization().map(Standardization::copied);
        Encoder::new(
            lowest.visible_layer().clone(),
            scaling,
            lower.chain(upper),
            &self.device(),
        )
        .with_windows(self.convolutions.iter().map(ConvRbm::window).collect())
    }

    /// [`Dbn::pretrain`], by [`Trainer::fit_conv_layer`].
    pub fn pretrain<'a>(
        mut self,
        data: &dyn Examples,
        trainer: impl FnMut(usize) -> Result<Trainer<'a>>,
    ) -> Result<Self> {
        let trainers = (0..self.depth()).map(trainer).collect::<Result<Vec<_>>>()?;
        for (index, trainer) in trainers.iter().enumerate() {
            trainer.check_for_layer(&self, index)?;
        }
        for (index, trainer) in trainers.into_iter().enumerate() {
            let trained = trainer.fit_conv_layer(self, index, data)?;
            let stop = trained.stop();
            self = trained.into_model();
            if matches!(stop, Stop::Interrupted | Stop::Diverged) {
                break;
            }
        }
        Ok(self)
    }

    /// [`hidden_probs`](Self::hidden_probs), with the parameters converted once.
    pub(crate) fn way_up<P: Primitives>(&self, ops: P) -> Compute {
        let machines = Vec::from_iter(self.convolutions.iter().map(|rbm| rbm.machine(ops.clone())));
        let dense = self.dense.as_ref().map(|dense| dense.way_up(ops.clone()));
        Box::new(move |rows| {
            let pictures = machines[0].load(rows);
            let pooled = ops.unload(
                &machines
                    .iter()
                    .fold(pictures, |pictures, machine| machine.pooled(pictures)),
            );
            dense
                .iter()
                .fold(pooled, |rows, dense| dense(Rows::Dense(rows)))
        })
    }
}

impl From<ConvRbm> for ConvStack {
    fn from(rbm: ConvRbm) -> Self {
        Self {
            convolutions: vec![rbm],
            dense: None,
        }
    }
}

impl Trainer<'_> {
    /// [`fit_layer`](Self::fit_layer), for a layer of either kind in a convolutional stack.
    pub fn fit_conv_layer(
        self,
        stack: ConvStack,
        index: usize,
        data: &dyn Examples,
    ) -> Result<Trained<ConvStack>> {
        self.check_for_layer(&stack, index)?;
        let below = stack.truncated(index).ok();
        let lift = |data| below.as_ref().map(|below| below.features(data)).transpose();
        let features = lift(data)?;
        let held_out = self.validation.map(lift).transpose()?.flatten();
        let data = features.as_ref().map_or(data, |features| features);
        let validation = held_out.as_ref().map(|data| data as _).or(self.validation);

        let mut dense = stack.dense_layers().to_vec();
        let mut convolutions = stack.convolutions;
        let Some(place) = index.checked_sub(convolutions.len()) else {
            let mut rbm = convolutions[index].clone();
            if is_new(rbm.visible_bias(), rbm.standardization()) {
                rbm = rbm.with_base_rates_of(data)?;
            }
            return self.run_conv(rbm, data, validation)?.try_map(|rbm| {
                convolutions[index] = rbm;
                ConvStack::new(convolutions, dense)
            });
        };
        let mut rbm = dense[place].clone();
        if is_new(rbm.visible_bias(), rbm.standardization()) {
            rbm = rbm.with_base_rates_of(data)?;
        }
        self.run(rbm, TrainingData::Rows(data), validation)?
            .try_map(|rbm| {
                dense[place] = rbm;
                ConvStack::new(convolutions, dense)
            })
    }

    /// Refuses settings that the layer of `stack` at `index` cannot be trained with.
    pub fn check_for_layer(&self, stack: &ConvStack, index: usize) -> Result<()> {
        let found = format_args!("{index} of {}", stack.depth());
        require(
            index < stack.depth(),
            "a layer's index",
            "below the depth",
            found,
        )?;
        match index.checked_sub(stack.convolutions.len()) {
            None => self.check_conv(&stack.convolutions[index]),
            Some(place) => self.check(&stack.dense_layers()[place]),
        }
    }
}
