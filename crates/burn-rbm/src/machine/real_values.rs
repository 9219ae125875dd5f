//! What a model with Gaussian units has beside its weights and biases.

use burn::Tensor;

use super::Rbm;
use crate::error::{require, require_deviations, require_finite, require_size};
use crate::tensors::{tensor, values};
use crate::{Error, Result, Standardization, Units};

/// `σ²` and its reciprocal stay far inside the range of `f32`.
const LARGEST_LOG_VARIANCE: f32 = 30.0;

impl Rbm {
    /// Sets `ln σ²`, `[visible]`, in standardized units. Values for other units are ignored.
    pub fn with_log_variance(self, log_variance: Tensor<1>) -> Result<Self> {
        let logs = self.gaussian_values("log-variances", log_variance, 0.0)?;
        if let Some(log) = logs.iter().find(|log| log.abs() > LARGEST_LOG_VARIANCE) {
            require(false, "a log-variance", "from -30 to 30", log)?;
        }
        let mut tensors = self.tensors();
        tensors.visible_shape = Some(self.beside_weight(logs).unsqueeze());
        Ok(self.with_tensors(tensors))
    }

    /// Sets the [`Standardization`]; both are `[visible]`, and values for other units are ignored.
    /// [`with_base_rates_of`](Self::with_base_rates_of) fits one to a data set.
    pub fn with_standardization(self, means: Tensor<1>, deviations: Tensor<1>) -> Result<Self> {
        let means = self.gaussian_values("means", means, 0.0)?;
        let deviations = self.gaussian_values("deviations", deviations, 1.0)?;
        require_deviations(&deviations)?;
        let [means, deviations] = [means, deviations].map(|values| self.beside_weight(values));
        Ok(Self {
            standardization: Some(Standardization::new(means, deviations)),
            ..self
        })
    }

    /// A value for each visible unit, on the model's device and in its precision.
    pub(super) fn beside_weight(&self, values: Vec<f32>) -> Tensor<1> {
        tensor(values, [self.dims()[0]], &self.device()).cast(self.weight().dtype())
    }

    /// The values, with `neutral` for the units that are not Gaussian.
    fn gaussian_values(
        &self,
        what: &'static str,
        given: Tensor<1>,
        neutral: f32,
    ) -> Result<Vec<f32>> {
        if self.log_variance().is_none() {
            return Err(Error::NoGaussianUnits { what });
        }
        require_size(what, self.dims()[0], given.dims()[0])?;
        let units = values(given)
            .into_iter()
            .zip(self.visible_layer().are(Units::Gaussian));
        let kept = Vec::from_iter(units.map(|(value, is)| if is { value } else { neutral }));
        require_finite(what, &kept)?;
        Ok(kept)
    }
}
