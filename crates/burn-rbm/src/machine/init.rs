//! Making a model.

use burn::Tensor;
use burn::config::Config;
use burn::tensor::Device;

use super::Rbm;
use crate::error::{require, require_finite, require_size, require_some};
use crate::gpu::require_buffer;
use crate::layer::WholeSpread;
use crate::primitives::{Portable, Primitives};
use crate::random::Stream;
use crate::tensors::{tensor, values};
use crate::{BaseRates, Examples, Generator, Units, VisibleLayer};

/// 4 GB of weights, of which training holds several copies.
const MOST_WEIGHTS: usize = 1 << 30;

/// [Confined](Rbm::confined) weights are too small for a `relu` unit that is half off to explain much of
/// its inputs. With this bias it starts on, where it is linear.
const OPEN_RELU_BIAS: f64 = 2.0;

/// Configures a new [`Rbm`].
#[derive(Config, Debug)]
pub struct RbmConfig {
    /// The number of visible units: the data's columns.
    pub(crate) visible: usize,
    /// The number of hidden units: the features.
    hidden: usize,
    /// The kinds of the visible units. Without it they are all binary.
    visible_layer: Option<VisibleLayer>,
    /// The type of the hidden units. Without it they are binary.
    hidden_units: Option<Units>,
    /// The standard deviation of the normal initial weights.
    #[config(default = 0.01)]
    pub(crate) weight_deviation: f64,
    /// The initial bias of every hidden unit. One well below zero keeps most units off, which
    /// lets Gaussian visible units bear a high learning rate. For `relu` units above real-valued ones,
    /// 0 stands for 2.
    #[config(default = 0.0)]
    hidden_bias: f64,
    /// The initial `σ²` of the Gaussian units, in standardized units.
    #[config(default = 1.0)]
    variance: f64,
    /// The seed of the initial weights, which are the same on every backend.
    #[config(default = 0)]
    pub(crate) seed: u64,
}

impl RbmConfig {
    /// Configures a model with these visible units.
    pub fn for_layer(layer: VisibleLayer, hidden: usize) -> Self {
        Self::new(layer.width(), hidden).with_visible_layer(Some(layer))
    }

    /// A model with small random weights and zero visible biases.
    pub fn init(&self, device: &Device) -> crate::Result<Rbm> {
        let visible = self.visible;
        let hidden = self.hidden;
        let deviation = self.weight_deviation;
        let layer = self.visible_layer.clone();
        let layer = layer.unwrap_or_else(|| VisibleLayer::binary(visible));
        layer.check_width(visible)?;
        require_some("the number of visible units", visible)?;
        require_some("the number of hidden units", hidden)?;
        require_weights(visible, hidden)?;
        require_buffer("the weights", &[visible, hidden], device)?;
        require(
            (0.0..=1e6).contains(&deviation),
            "the weights' deviation",
            "from 0 to 1e6",
            deviation,
        )?;
        let units = self.hidden_units.unwrap_or(Units::Bernoulli);
        let bias = match self.hidden_bias {
            0.0 if units == Units::Relu && !layer.is_bounded() => OPEN_RELU_BIAS,
            bias => bias,
        };
        let variance = self.variance;
        require(
            bias.abs() <= 100.0,
            "the hidden bias",
            "from -100 to 100",
            bias,
        )?;
        let valid = (1e-6..=1e6).contains(&variance);
        require(valid, "the variance", "from 1e-6 to 1e6", variance)?;

        let weights =
            Generator::stream(self.seed, Stream::Weights).normals([visible, hidden], deviation);
        let rbm = Rbm::new(
            tensor(weights, [visible, hidden], device),
            tensor(vec![0.0; visible], [visible], device),
            tensor(vec![bias as f32; hidden], [hidden], device),
        )
        .with_visible_layer(layer)?
        .with_hidden_units(units)?;
        let rbm = match rbm.log_variance() {
            Some(zeros) => rbm.with_log_variance(zeros + variance.ln())?,
            None => rbm,
        };
        Ok(rbm.confined())
    }
}

impl Rbm {
    /// A model with binary units and the given parameters: `weight` is `[visible, hidden]`.
    pub fn from_parameters(
        weight: Tensor<2>,
        visible_bias: Tensor<1>,
        hidden_bias: Tensor<1>,
    ) -> crate::Result<Self> {
        let [visible, hidden] = weight.dims();
        require_some("the number of visible units", visible)?;
        require_some("the number of hidden units", hidden)?;
        require_size("visible biases", visible, visible_bias.dims()[0])?;
        require_size("hidden biases", hidden, hidden_bias.dims()[0])?;
        require_finite("weights", &values(weight.clone()))?;
        require_finite("visible biases", &values(visible_bias.clone()))?;
        require_finite("hidden biases", &values(hidden_bias.clone()))?;
        let device = weight.device();
        let dtype = weight.dtype();
        let beside_weight = |bias: Tensor<1>| {
            let bias = bias
                .without_autodiff()
                .to_device(&device.clone().without_autodiff())
                .cast(dtype);
            if device.is_autodiff() {
                bias.autodiff()
            } else {
                bias
            }
        };
        Ok(Self::new(
            weight,
            beside_weight(visible_bias),
            beside_weight(hidden_bias),
        ))
    }

    /// Sets the visible biases so that, without weights, each unit has its column's mean.
    /// The hidden units then need not spend their first epochs on learning the means.
    ///
    /// Gaussian units get that from a [`Standardization`](crate::Standardization) by their
    /// columns' means and deviations, which the model keeps. A constant column is only shifted.
    /// In a new model, the weights of ordinal and count units shrink to suit their columns' spread.
    pub fn with_base_rates_of(self, data: &dyn Examples) -> crate::Result<Self> {
        let rates = self.base_rates(data)?;
        self.with_base_rates(&rates)
    }

    /// [`with_base_rates_of`](Self::with_base_rates_of), for rates that are already fitted.
    pub fn with_base_rates(mut self, rates: &BaseRates) -> crate::Result<Self> {
        rates.check_layer(self.visible_layer())?;
        if self.standardization().is_some() {
            let means = self.beside_weight(rates.biases().to_vec());
            let deviations = self.beside_weight(rates.deviations().to_vec());
            self = self.with_standardization(means, deviations)?;
        }
        let machine = self.machine(Portable::new(&self.device().without_autodiff()));
        let mut tensors = self.plain_tensors();
        let is_new = values(self.visible_bias()).iter().all(|&bias| bias == 0.0);
        tensors.visible_bias = rates.in_terms_of(&machine.visible).bias;
        if let Some(spread) = WholeSpread::of(self.visible_layer(), rates).filter(|_| is_new) {
            let column = |values| tensor::<2>(values, [self.dims()[0], 1], machine.ops.device());
            let means = column(spread.means);
            tensors.weight = tensors.weight / column(spread.variances).sqrt();
            tensors.hidden_bias = tensors.hidden_bias - (tensors.weight.clone() * means).sum_dim(0);
        }
        Ok(self.with_tensors(tensors))
    }
}

pub(crate) fn require_weights(visible: usize, hidden: usize) -> crate::Result<()> {
    let fits = visible
        .checked_mul(hidden)
        .is_some_and(|count| count <= MOST_WEIGHTS);
    require(
        fits,
        "the number of weights",
        "at most 2^30",
        format_args!("{visible} × {hidden}"),
    )
}
