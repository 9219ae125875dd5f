//! Making a model.

use burn::Tensor;
use burn::config::Config;
use burn::tensor::Device;

use super::{Rbm, Units};
use crate::error::{require, require_finite, require_size, require_some};
use crate::examples::{tensor, values};
use crate::random::Stream;
use crate::{Examples, Generator};

/// 4 GB of weights, of which training holds several copies.
const MOST_WEIGHTS: usize = 1 << 30;

/// Configures a new [`Rbm`].
#[derive(Config, Debug)]
pub struct RbmConfig {
    /// The number of visible units: the data's columns.
    visible: usize,
    /// The number of hidden units: the features.
    hidden: usize,
    /// The kind of the visible units.
    #[config(default = "Units::Bernoulli")]
    visible_units: Units,
    /// The standard deviation of the normal initial weights.
    #[config(default = 0.01)]
    weight_deviation: f64,
    /// The seed of the initial weights, which are the same on every backend.
    #[config(default = 0)]
    seed: u64,
}

impl RbmConfig {
    /// A model with small random weights and zero biases.
    pub fn init(&self, device: &Device) -> crate::Result<Rbm> {
        let Self {
            visible,
            hidden,
            weight_deviation: deviation,
            ..
        } = *self;
        require_some("the number of visible units", visible)?;
        require_some("the number of hidden units", hidden)?;
        let fits = visible
            .checked_mul(hidden)
            .is_some_and(|count| count <= MOST_WEIGHTS);
        require(
            fits,
            "the number of weights",
            "at most 2^30",
            format_args!("{visible} × {hidden}"),
        )?;
        require(
            (0.0..=1e6).contains(&deviation),
            "the weights' deviation",
            "from 0 to 1e6",
            deviation,
        )?;

        let weights =
            Generator::stream(self.seed, Stream::Weights).normals([visible, hidden], deviation);
        Ok(Rbm::new(
            tensor(weights, [visible, hidden], device),
            tensor(vec![0.0; visible], [visible], device),
            tensor(vec![0.0; hidden], [hidden], device),
            self.visible_units,
        ))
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
        let (device, dtype) = (weight.device(), weight.dtype());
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
            Units::Bernoulli,
        ))
    }

    /// Sets the visible biases so that, without weights, each unit has its column's mean.
    /// The hidden units then need not spend their first epochs on learning the means.
    pub fn with_base_rates(self, data: &dyn Examples) -> crate::Result<Self> {
        let (device, [rows, columns]) = (self.device().without_autodiff(), data.dims());
        let chunks = self.checked_chunks(data, 0)?;
        let mut sums = vec![0.0f64; columns];
        for chunk in chunks {
            for row in values(chunk?).chunks_exact(columns) {
                sums.iter_mut()
                    .zip(row)
                    .for_each(|(sum, &value)| *sum += f64::from(value));
            }
        }
        let biases = sums
            .iter()
            .map(|sum| self.visible_units().bias_for_mean(sum / rows as f64, rows));
        let mut tensors = self.tensors();
        tensors.visible_bias = tensor(biases.collect(), [1, columns], &device);
        Ok(self.with_tensors(tensors))
    }
}
