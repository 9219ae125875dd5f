//! Samples with weights, which together stand for one model.

use burn_rbm_kernels::Noise;

use crate::Result;
use crate::primitives::Primitives;
use crate::state::{Exact, State};
use crate::tensors::{effective_sample_size, log_sum_exp};

/// Samples are drawn again from among themselves when a smaller share of them counts.
const LEAST_EFFECTIVE: f64 = 0.5;

pub(crate) struct Population<M> {
    /// In the data's own units, which do not change with the model.
    pub(crate) rows: M,
    /// The mean of the weights is an unbiased estimate of `Z`.
    pub(crate) log_weights: Vec<f64>,
}

impl<M> Population<M> {
    pub(crate) fn log_z(&self) -> f64 {
        log_sum_exp(&self.log_weights) - (self.log_weights.len() as f64).ln()
    }

    /// So many of its rows, each in proportion to its weight and in their own order.
    pub(crate) fn draw<P: Primitives<Matrix = M>>(&self, ops: &P, count: usize, noise: Noise) -> M {
        ops.select(&self.rows, &places(&self.log_weights, count, noise))
    }

    pub(super) fn save<P: Primitives<Matrix = M>>(&self, ops: &P, state: &mut State) {
        state.put_matrix("rows", ops, &self.rows);
        state.put(
            "log_weights",
            Vec::from_iter(self.log_weights.iter().copied().map(Exact)),
        );
    }

    /// Its rows have this `width`.
    pub(super) fn restored<P: Primitives<Matrix = M>>(
        ops: &P,
        width: usize,
        state: &State,
    ) -> Result<Self> {
        let log_weights: Vec<Exact> = state.get("log_weights")?;
        Ok(Self {
            rows: ops.load(state.shaped("rows", [log_weights.len(), width], ops.device())?),
            log_weights: log_weights.into_iter().map(|log| log.0).collect(),
        })
    }

    /// Evens out the weights, if few of them count.
    pub(super) fn evened<P: Primitives<Matrix = M>>(self, ops: &P, noise: Noise) -> Self {
        let count = self.log_weights.len();
        if effective_sample_size(&self.log_weights) >= LEAST_EFFECTIVE * count as f64 {
            return self;
        }
        Self {
            rows: self.draw(ops, count, noise),
            log_weights: vec![self.log_z(); count],
        }
    }
}

/// Systematic resampling: evenly spaced marks on the running sum of the weights. Neighbours that are of
/// one cluster therefore keep their share to within one place.
pub(super) fn places(log_weights: &[f64], count: usize, noise: Noise) -> Vec<usize> {
    let log_total = log_sum_exp(log_weights);
    let offset = f64::from(noise.uniforms([1, 1])[0]);
    let mut places = Vec::with_capacity(count);
    let mut sum = 0.0;
    for (place, log_weight) in log_weights.iter().enumerate() {
        sum += (log_weight - log_total).exp() * count as f64;
        while places.len() < count && places.len() as f64 + offset < sum {
            places.push(place);
        }
    }
    // Rounding may leave the last mark beyond the sum.
    places.resize(count, places.last().copied().unwrap_or(0));
    places
}

pub(super) fn deviation(values: &[f64]) -> f64 {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    (values
        .iter()
        .map(|value| (value - mean).powi(2))
        .sum::<f64>()
        / count)
        .sqrt()
}
