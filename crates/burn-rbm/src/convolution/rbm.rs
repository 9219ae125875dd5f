//! The module that users hold.

use burn::Tensor;
use burn::module::{Module, Param};
use burn::tensor::{DType, Device};

use super::{ConvMachine, PictureShape, Window};
use crate::error::{require, require_size};
use crate::layer::Values;
use crate::machine::{Parameters, accept};
use crate::primitives::{Primitives, Tuned, with_primitives};
use crate::tensors::{replace, tensor, total, values};
use crate::{Examples, Result, Standardization, Units, VisibleLayer};

/// An RBM whose hidden units share a few filters over all the places of a picture, with probabilistic
/// max-pooling: at most one unit of each pooling block is on (Lee, Grosse, Ranganath and Ng 2009).
///
/// `E(v, h) = −Σₖ hₖ·(Wₖ ⋆ v + cₖ) − b·v`, plus `½‖v‖²` for Gaussian pixels, which are standardized
/// channel by channel. Each channel has one bias. A row of data is one picture, in its [`PictureShape`].
/// On an autodiff device the methods that take a tensor are differentiable.
///
/// ```
/// use burn_rbm::{Backend, ConvRbmConfig, PictureShape, TrainerConfig, burn::Tensor};
///
/// let device = Backend::default().device()?;
/// let stripes = Tensor::<2>::from_floats([[1., 0.], [0., 1.]], &device).repeat_dim(1, 18);
/// let rbm = ConvRbmConfig::new(PictureShape::grey(6, 6), 4, 3).init(&device)?;
/// let rbm = TrainerConfig::new().with_epochs(50).init()?.fit_conv(rbm, &stripes)?.into_model();
/// assert_eq!(rbm.hidden_probs(stripes)?.dims(), [2, 4 * 2 * 2]);
/// # Ok::<(), burn_rbm::Error>(())
/// ```
#[derive(Module, Debug)]
pub struct ConvRbm {
    /// A column for each filter.
    weight: Param<Tensor<2>>,
    visible_bias: Param<Tensor<1>>,
    hidden_bias: Param<Tensor<1>>,
    standardization: Option<Standardization>,
    #[module(skip)]
    layer: VisibleLayer,
    #[module(skip)]
    window: Window,
}

/// Evaluates `$body` with the fastest machine that keeps the graph and the precision.
macro_rules! with_machine {
    ($rbm:expr, $rows:expr, |$machine:ident, $pictures:ident| $body:expr) => {{
        let weight = $rbm.weight.val();
        let rows = accept($rows, "columns", $rbm.layer.width(), &weight)?;
        with_primitives!(
            Tuned::keeping(&weight, &[&rows]),
            or & $rbm.device(),
            |ops| {
                let $machine = ConvMachine::new(ops, $rbm, $rbm.tensors());
                let $pictures = $machine.load(rows);
                Ok($body)
            }
        )
    }};
}

impl ConvRbm {
    /// Its pixels are Gaussian if they have a `standardization`.
    pub(crate) fn new(
        window: Window,
        weight: Tensor<2>,
        [visible_bias, hidden_bias]: [Tensor<1>; 2],
        standardization: Option<Standardization>,
    ) -> Result<Self> {
        let shape = window.input();
        let [patch, filters] = weight.dims();
        require_size("weights in a filter", window.patch(), patch)?;
        require_size("visible biases", shape.channels, visible_bias.dims()[0])?;
        require_size("hidden biases", filters, hidden_bias.dims()[0])?;
        Ok(Self {
            layer: match standardization {
                Some(_) => VisibleLayer::gaussian(shape.values()),
                None => VisibleLayer::binary(shape.values()),
            },
            weight: Param::from_tensor(weight.detach()),
            visible_bias: Param::from_tensor(visible_bias.detach()),
            hidden_bias: Param::from_tensor(hidden_bias.detach()),
            standardization,
            window,
        })
    }

    /// `[filters, channels, size, size]`, as burn's `Conv2d` holds them.
    pub fn weight(&self) -> Tensor<4> {
        let size = self.window.size();
        let dims = [self.filters(), self.window.input().channels, size, size];
        self.weight.val().transpose().reshape(dims)
    }

    /// `[channels]`.
    pub fn visible_bias(&self) -> Tensor<1> {
        self.visible_bias.val()
    }

    /// `[filters]`.
    pub fn hidden_bias(&self) -> Tensor<1> {
        self.hidden_bias.val()
    }

    /// The number of filters.
    pub fn filters(&self) -> usize {
        self.weight.val().dims()[1]
    }

    /// Its pictures, and the sizes of its filters and blocks.
    pub fn window(&self) -> Window {
        self.window
    }

    /// The picture that a row of its [features](Self::hidden_probs) is.
    pub fn output(&self) -> PictureShape {
        self.window.output(self.filters())
    }

    /// The kind of its pixels.
    pub fn visible_layer(&self) -> &VisibleLayer {
        &self.layer
    }

    /// How Gaussian pixels see their columns. All those of a channel have the same figures.
    pub fn standardization(&self) -> Option<&Standardization> {
        self.standardization.as_ref()
    }

    /// The device that holds the parameters.
    pub fn device(&self) -> Device {
        self.weight.val().device()
    }

    /// For each filter and each pooling block, the probability that one of its units is on.
    pub fn hidden_probs(&self, rows: Tensor<2>) -> Result<Tensor<2>> {
        with_machine!(self, rows, |machine, pictures| machine
            .ops
            .unload(&machine.pooled(pictures)))
    }

    /// The pixels' means, given the hidden units' probabilities. Nothing is drawn.
    pub fn reconstruct(&self, rows: Tensor<2>) -> Result<Tensor<2>> {
        with_machine!(self, rows, |machine, pictures| {
            let visible = machine.visible();
            let means = visible.means(machine.down(&machine.phase(pictures).probs));
            machine.ops.unload(&visible.decode(means))
        })
    }

    /// For each row, `−ln p(v)` up to a constant.
    pub fn free_energy(&self, rows: Tensor<2>) -> Result<Tensor<1>> {
        with_machine!(self, rows, |machine, pictures| machine
            .free_energy(&pictures))
    }

    /// Refuses data of another width, or with values that the pixels cannot take.
    pub fn check(&self, data: &dyn Examples) -> Result<()> {
        self.layer.check(data, Values::Means, &self.device())
    }

    /// Sets the visible biases of binary pixels, or the standardization of Gaussian ones, to those of
    /// each channel of `data`.
    pub fn with_base_rates_of(mut self, data: &dyn Examples) -> Result<Self> {
        let device = self.device();
        let rates = crate::BaseRates::fit(&self.layer, data, &device)?;
        let shape = self.window.input();
        let by_channel = |columns: &mut dyn Iterator<Item = f64>| {
            let mut means = vec![0.0; shape.channels];
            for (channel, value) in shape.column_channels().zip(columns) {
                means[channel] += value / (shape.height * shape.width) as f64;
            }
            means
        };
        let own_means = rates.means();
        let means = by_channel(&mut own_means.iter().map(|&mean| mean.into()));
        if !self.layer.has(Units::Gaussian) {
            let logits = means.iter().map(|mean| (mean / (1.0 - mean)).ln() as f32);
            let biases = tensor(logits.collect(), [shape.channels], &device);
            self.visible_bias = replace(self.visible_bias, biases);
            return Ok(self);
        }
        let rows = crate::batch::sample(data, 1, 0, &device.clone().without_autodiff())?;
        let by_column = |of: &[f64]| -> Tensor<1> {
            let columns = shape.column_channels().map(|channel| of[channel] as f32);
            tensor(columns.collect(), [shape.values()], &device)
        };
        let offsets = rows - by_column(&means).without_autodiff().unsqueeze();
        let variances = by_channel(
            &mut values(offsets.square().mean_dim(0))
                .into_iter()
                .map(f64::from),
        );
        require(
            variances.iter().all(|variance| variance.is_finite()),
            "the pixels' variance",
            "finite",
            "too large",
        )?;
        let deviation = |variance: f64| {
            if variance > 1e-30 {
                variance.sqrt()
            } else {
                1.0
            }
        };
        let deviations = Vec::from_iter(variances.into_iter().map(deviation));
        self.standardization = Some(Standardization::new(
            by_column(&means),
            by_column(&deviations),
        ));
        Ok(self)
    }

    /// The number of directions that the filters share their squared norm among: 1 if all are
    /// multiples of one, and their number if they are orthogonal and equally long.
    pub(crate) fn directions(&self) -> f64 {
        let weight = self.plain_tensors().weight;
        let overlaps = weight.clone().transpose().matmul(weight.clone());
        total(weight.square()).powi(2) / total(overlaps.square())
    }

    /// With each bias as a row.
    pub(crate) fn tensors(&self) -> Parameters<Tensor<2>> {
        Parameters {
            weight: self.weight.val(),
            visible_bias: self.visible_bias().unsqueeze(),
            hidden_bias: self.hidden_bias().unsqueeze(),
            visible_shape: None,
            hidden_shape: None,
        }
    }

    /// In `f32`, and outside any graph.
    pub(crate) fn plain_tensors(&self) -> Parameters<Tensor<2>> {
        (self.tensors()).map(|tensor| tensor.without_autodiff().cast(DType::F32))
    }

    pub(crate) fn with_tensors(self, tensors: Parameters<Tensor<2>>) -> Self {
        Self {
            weight: replace(self.weight, tensors.weight),
            visible_bias: replace(self.visible_bias, tensors.visible_bias.squeeze_dim(0)),
            hidden_bias: replace(self.hidden_bias, tensors.hidden_bias.squeeze_dim(0)),
            ..self
        }
    }

    pub(crate) fn machine<P: Primitives>(&self, ops: P) -> ConvMachine<P> {
        ConvMachine::new(ops, self, self.plain_tensors())
    }
}
