//! The way up a stack, as plain layers.

use std::iter::zip;

use burn::Tensor;
use burn::module::Module;
use burn::nn::Linear;
use burn::tensor::Device;

use super::net::with_net;
use super::{Activation, Dense, Network, refit};
use crate::error::require_depth;
use crate::machine::accept;
use crate::{Examples, Result, Standardization, VisibleLayer, Window};

/// Linear layers, each followed by its [`Activation`]. [`Dbn::encoder`](crate::Dbn::encoder) makes one.
/// In that of a [`ConvStack`](crate::ConvStack), the lowest are [convolutions](Self::convolutions).
///
/// ```
/// use burn_rbm::burn::{Tensor, nn::LinearConfig};
/// use burn_rbm::{Activation, Backend, DbnConfig, TrainerConfig};
///
/// let device = Backend::default().device()?;
/// let data = Tensor::<2>::from_floats([[1., 1., 0., 0.], [0., 0., 1., 1.]], &device);
/// let [mut first, mut second] = [(4, 3), (3, 2)].map(|(i, o)| LinearConfig::new(i, o).init(&device));
///
/// let dbn = DbnConfig::new(4, vec![3, 2]).init(&device)?;
/// let dbn = dbn.pretrain(&data, |_| TrainerConfig::new().init())?;
/// let encoder = dbn.encoder().with_activation(Activation::Relu, &data)?;
/// encoder.initialize([&mut first, &mut second])?;
/// # Ok::<(), burn_rbm::Error>(())
/// ```
#[derive(Module, Debug)]
pub struct Encoder {
    /// It stays apart from the first layer, so that fine-tuning sees columns of one scale.
    standardization: Option<Standardization>,
    layers: Vec<Linear>,
    #[module(skip)]
    activations: Vec<Activation>,
    #[module(skip)]
    inputs: VisibleLayer,
    /// Those of the lowest layers, if they are convolutional. Their weights have a column for each filter.
    #[module(skip)]
    windows: Vec<Window>,
    /// Whether a file's scaling is folded into the first layer, whose inputs then have any range.
    pub(crate) takes_raw_values: bool,
}

impl Encoder {
    /// The caller has checked that the parts fit each other.
    pub(crate) fn new(
        inputs: VisibleLayer,
        standardization: Option<Standardization>,
        layers: impl IntoIterator<Item = (Dense, Activation)>,
        device: &Device,
    ) -> Self {
        let (layers, activations) = (layers.into_iter())
            .map(|(layer, activation)| (layer.into_linear(device), activation))
            .unzip();
        Self {
            standardization,
            layers,
            activations,
            inputs,
            windows: Vec::new(),
            takes_raw_values: false,
        }
    }

    /// The caller has checked that the lowest layers fit them.
    pub(crate) fn with_windows(self, windows: Vec<Window>) -> Self {
        Self { windows, ..self }
    }

    /// Those of its convolutional layers, which are the lowest.
    pub fn windows(&self) -> &[Window] {
        &self.windows
    }

    /// The most values that the work on one row holds at a time.
    pub(crate) fn widest_row(&self) -> usize {
        let of_patches =
            zip(&self.windows, self.columns()).map(|(window, filters)| window.widest_row(filters));
        of_patches.chain(self.widths()).fold(1, usize::max)
    }

    /// Those of each layer's weights.
    pub(crate) fn columns(&self) -> impl Iterator<Item = usize> {
        self.layers.iter().map(|layer| layer.weight.val().dims()[1])
    }

    /// The number of layers.
    pub fn depth(&self) -> usize {
        self.layers.len()
    }

    /// The number of units in each layer, from the lowest up.
    pub fn widths(&self) -> Vec<usize> {
        let width = |(index, columns)| match self.windows.get(index) {
            Some(&window) => Window::output(window, columns).values(),
            None => columns,
        };
        self.columns().enumerate().map(width).collect()
    }

    /// What follows each layer.
    pub fn activations(&self) -> &[Activation] {
        &self.activations
    }

    /// The kinds of the inputs.
    pub fn input_layer(&self) -> &VisibleLayer {
        &self.inputs
    }

    /// What is done to the Gaussian inputs, if there are any, before the first layer.
    pub fn standardization(&self) -> Option<&Standardization> {
        self.standardization.as_ref()
    }

    /// The device that holds the parameters.
    pub fn device(&self) -> Device {
        self.layers[0].weight.val().device()
    }

    /// The last layer's activations. On an autodiff device they are differentiable.
    pub fn forward(&self, inputs: Tensor<2>) -> Result<Tensor<2>> {
        let inputs = self.accept(inputs)?;
        Ok(with_net!(self, &inputs, |net| net.encode(inputs)))
    }

    /// The lowest `depth` layers.
    pub fn truncated(&self, depth: usize) -> Result<Self> {
        require_depth(depth, self.depth())?;
        let mut lowest = self.clone();
        lowest.layers.truncate(depth);
        lowest.activations.truncate(depth);
        lowest.windows.truncate(depth);
        Ok(lowest)
    }

    /// An encoder with another activation after every layer, and much the same features.
    ///
    /// Each sigmoid unit keeps its direction, and is scaled and shifted so that on a sample of
    /// `data` its new output is nearest to its old one. Otherwise only a wholly linear encoder can be changed, to
    /// rectifiers.
    pub fn with_activation(self, activation: Activation, data: &dyn Examples) -> Result<Self> {
        let wanted = vec![activation; self.depth()];
        let layers = refit::layers(&self, &wanted, data)?;
        let mut encoder = self.with_activations(wanted);
        encoder.store(layers);
        Ok(encoder)
    }

    /// The same shape with random weights: the network without its pretraining.
    #[must_use]
    pub fn randomized(self, seed: u64) -> Self {
        self.randomized_above(0, seed)
    }

    /// [`randomized`](Self::randomized), but for the lowest `kept` layers, such as those [that have learned something](crate::Model::live_depth).
    #[must_use]
    pub fn randomized_above(mut self, kept: usize, seed: u64) -> Self {
        refit::randomize(&mut self, kept, seed);
        self
    }

    /// The layers as they are trained: the first takes standardized inputs.
    pub(crate) fn layers(&self) -> &[Linear] {
        &self.layers
    }

    pub(super) fn with_activations(self, activations: Vec<Activation>) -> Self {
        Self {
            activations,
            ..self
        }
    }

    pub(super) fn accept(&self, inputs: Tensor<2>) -> Result<Tensor<2>> {
        let weight = self.layers[0].weight.val();
        accept(inputs, "columns", self.inputs.width(), &weight)
    }
}

impl Network for Encoder {
    fn encoder(&self) -> &Self {
        self
    }

    fn head(&self) -> &[Linear] {
        &[]
    }

    fn targets(&self) -> Option<(VisibleLayer, Option<&Standardization>)> {
        None
    }

    fn layers_mut(&mut self) -> Vec<&mut Linear> {
        self.layers.iter_mut().collect()
    }
}
