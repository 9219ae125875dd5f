//! A new convolutional RBM.

use burn::Tensor;
use burn::config::Config;
use burn::tensor::{DType, Device};

use super::{ConvRbm, PictureShape, Window};
use crate::error::require_some;
use crate::gpu::require_buffer;
use crate::machine::require_weights;
use crate::random::Stream;
use crate::tensors::tensor;
use crate::{Generator, Side, Standardization, Units};

/// A new filter has about this norm.
const NORM: f64 = 0.25;

/// The units start rare, since together they cover each pixel many times.
const HIDDEN_BIAS: f32 = -3.0;

/// Configures a [`ConvRbm`].
#[derive(Config, Debug)]
pub struct ConvRbmConfig {
    /// The pictures that it takes.
    input: PictureShape,
    /// The number of filters.
    filters: usize,
    /// The side of a filter.
    size: usize,
    /// The side of a pooling block, where 1 is no pooling. Without it that is 2, if a block fits.
    pool: Option<usize>,
    /// The kind of the pixels: binary or Gaussian.
    #[config(default = "Units::Bernoulli")]
    visible_units: Units,
    /// The seed of the first filters.
    #[config(default = 0)]
    seed: u64,
}

impl ConvRbmConfig {
    /// Checks the settings and makes the model.
    pub fn init(&self, device: &Device) -> crate::Result<ConvRbm> {
        let Self {
            input,
            filters,
            size,
            ..
        } = *self;
        require_some("the number of filters", filters)?;
        let fitting = if size < input.height.min(input.width) {
            2
        } else {
            1
        };
        let window = Window::new(input, size, self.pool.unwrap_or(fitting))?;
        require_weights(window.patch().max(window.output(1).values()), filters)?;
        require_buffer(
            "the work on a picture",
            &[window.widest_row(filters)],
            device,
        )?;

        let full = |length, value: f32| Tensor::full([length], value, (device, DType::F32));
        let standardization = match self.visible_units {
            Units::Bernoulli => None,
            Units::Gaussian => Some(Standardization::new(
                full(input.values(), 0.0),
                full(input.values(), 1.0),
            )),
            units => return Err(units.refused_by("a convolutional RBM", Side::Visible)),
        };
        let dims = [window.patch(), filters];
        let deviation = NORM / (window.patch() as f64).sqrt();
        let weights = Generator::stream(self.seed, Stream::Weights).normals(dims, deviation);
        let biases = [full(input.channels, 0.0), full(filters, HIDDEN_BIAS)];
        ConvRbm::new(
            window,
            tensor(weights, dims, device),
            biases,
            standardization,
        )
    }
}
