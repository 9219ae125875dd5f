//! A learning rate for a network that nobody has tuned.

use crate::{Activation, Examples, FineTunerConfig, Model, Result, Spread, Units};

/// The rates below suit batches of this size under the default momentum.
const BATCH_SIZE: f64 = 100.0;

/// The loss curves by the squared norm of a layer's mean input, and a rate above this over that
/// norm overshoots.
const STABLE: f64 = 15.0;

/// An autoencoder's loss is a sum over its outputs. Beyond so many its rate falls, with a Gaussian
/// output counting for several, since it never saturates.
const OUTPUTS: f64 = 1000.0;
const GAUSSIAN_OUTPUT: f64 = 10.0;

impl FineTunerConfig {
    /// The first learning rate for this network and `data`: the one that was set, or else one that
    /// follows from the task, the activation, the batch size and the size of the layers' outputs.
    pub fn learning_rate_for(&self, network: &Model, data: &dyn Examples) -> Result<f64> {
        if let Some(rate) = self.learning_rate {
            return Ok(rate);
        }
        let is_sigmoid = network.encoder()?.activations()[0] == Activation::Sigmoid;
        let outputs = network
            .input_layer()
            .variables()
            .map(|(units, _)| match units {
                Units::Bernoulli | Units::Categorical => 1.0,
                _ => GAUSSIAN_OUTPUT,
            });
        let share = (OUTPUTS / outputs.sum::<f64>()).min(1.0);
        // A squared error curves more than a cross-entropy does.
        let stable = network.targets().map_or(STABLE, |_| STABLE / 10.0);
        let rate = match (network.classes(), is_sigmoid) {
            (_, true) if network.targets().is_some() => 0.1,
            (_, false) if network.targets().is_some() => 0.02,
            (Some(_), true) => 0.3,
            (Some(_), false) => 0.05,
            (None, true) => 0.01 * share,
            (None, false) => 0.002 * share,
        };
        let norms = network
            .spreads(data)?
            .into_iter()
            .map(|spread| spread.squared_mean);
        // Counts reach the lowest layer as they are, however large.
        let mut of_counts = None;
        if network.input_layer().has_whole_numbers() {
            let device = network.device().without_autodiff();
            let spread = Spread::of(&network.standardized(data), &device)?;
            of_counts = Some(spread.squared_mean + spread.principal_variance);
        }
        let rate = norms
            .chain(of_counts)
            .fold(rate, |rate: f64, norm| rate.min(stable / norm));
        let rate = rate * (self.batch_size as f64 / BATCH_SIZE).min(1.0).sqrt();
        // Two digits read better in a config file.
        Ok(format!("{rate:.1e}").parse().unwrap_or(rate))
    }
}
