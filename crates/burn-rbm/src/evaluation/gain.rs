//! Whether a model has learned anything that independent columns do not know.

use burn::Tensor;

use crate::batch::sample;
use crate::layer::Layer;
use crate::primitives::{Primitives, with_primitives};
use crate::tensors::{log_sum_exp, values};
use crate::{BaseRates, Binarized, Examples, Generator, Model, Output, Result};

/// The rows that are drawn from the independent columns, and their most values.
const DRAWS: usize = 2000;
const MOST_VALUES: usize = 1 << 17;

impl Model {
    /// A quick and generous estimate of the nats a row by which an RBM's log-likelihood of `data`
    /// beats that of the independent columns of these `rates`.
    ///
    /// It finds `ln Z` by importance sampling from those columns, in one step. That falls short for
    /// a model which is far from them, so a high figure is no likelihood. But a figure near or
    /// below 0 shows that the model is no better than they are.
    pub fn gain_bound(&self, data: &dyn Examples, rates: &BaseRates) -> Result<f64> {
        let layer = self.input_layer();
        rates.check_layer(layer)?;
        let device = self.device().without_autodiff();
        let rows = sample(&Binarized::new(data, layer, 0)?, 1, 0, &device)?;
        let count = (MOST_VALUES / layer.width()).clamp(1, DRAWS);
        let [of_data, of_draws] = with_primitives!(&device, |ops| {
            let base = rates.layer(ops.clone());
            let draws = base.draw(ops.zeros([count, layer.width()]), Generator::new(0).noise());
            let draws = ops.unload(&base.decode(draws));
            [rows, draws].map(|rows| self.log_ratios(&ops, &base, rows))
        });
        let of_data = of_data?;
        let log_z = log_sum_exp(&of_draws?) - (count as f64).ln();
        Ok(of_data.iter().sum::<f64>() / of_data.len() as f64 - log_z)
    }

    /// For each row, `−F` less its log-likelihood under the `base`, up to a constant.
    fn log_ratios<P: Primitives>(
        &self,
        ops: &P,
        base: &Layer<P>,
        rows: Tensor<2>,
    ) -> Result<Vec<f64>> {
        let mut free_energies = Vec::new();
        for batch in self.outputs(&rows, Output::FreeEnergy)? {
            free_energies.extend(values(batch?));
        }
        let energies = values(base.energy(&base.encode(ops.load(rows))));
        let pairs = energies.into_iter().zip(free_energies);
        Ok(pairs
            .map(|(base, own)| f64::from(base) - f64::from(own))
            .collect())
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{Plain, default_device};
    use crate::{LikelihoodConfig, Model, RbmConfig, Units, VisibleLayer};

    #[test]
    fn the_bound_is_the_exact_gain_of_a_model_that_is_near_independent_columns() {
        let device = default_device();
        let layer = VisibleLayer::gaussian(2)
            .then(Units::Bernoulli, 1)
            .then(Units::Categorical, 2);
        let noise = Plain::uniform(1, [200, 3]);
        let rows = Plain::from_fn([200, 5], |row, column| match column {
            0 | 1 => 3.0 * noise.at(row, column) + 5.0 * (row % 2) as f64,
            2 => f64::from(noise.at(row, 2) > 0.3),
            _ => f64::from(row % 2 == column - 3),
        });
        let rows = rows.tensor(&device);
        let config = RbmConfig::for_layer(layer, 3).with_weight_deviation(0.4);
        let rbm = config.init(&device).unwrap();
        let model = Model::from(rbm.with_base_rates_of(&rows).unwrap());
        let rates = model.base_rates(&rows).unwrap();

        let mut estimator = LikelihoodConfig::new().init().unwrap();
        let exact = estimator.measure(model.clone(), &rows).unwrap();
        let gain = exact.log_likelihood - exact.baseline;
        let bound = model.gain_bound(&rows, &rates).unwrap();
        assert!(gain.abs() > 0.2, "{gain}");
        assert!((bound - gain).abs() < 0.08, "{bound} and {gain}");
    }
}
