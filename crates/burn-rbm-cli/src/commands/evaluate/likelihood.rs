//! `--likelihood`.

use anyhow::Result;
use burn_rbm::{
    Annealing, BaseRates, Error, Examples, LikelihoodConfig, LikelihoodEstimator, LikelihoodMethod,
    Model, Units,
};
use serde::Serialize;

use crate::console::Console;
use crate::failure::wrong_call;

/// With a smaller share of the forward chains that count, the error bar is itself unsure.
const FEWEST_EFFECTIVE: f64 = 0.1;

#[derive(Clone, Copy, clap::ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum MethodName {
    Auto,
    Exact,
    Ais,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Likelihood")]
pub(super) struct LikelihoodFlags {
    /// Measure the log-likelihood and the pseudo-likelihood too
    #[arg(long)]
    likelihood: bool,
    /// How to find log Z [default: auto, which is exact up to about 25 units in the smaller layer]
    #[arg(long, requires = "likelihood")]
    method: Option<MethodName>,
    /// Steps of annealing, each way [default: 20000]
    #[arg(long, value_name = "N", requires = "likelihood")]
    temperatures: Option<usize>,
    /// Chains, each way; the reverse ones start at random rows [default: 100]
    #[arg(long, value_name = "N", requires = "likelihood")]
    chains: Option<usize>,
}

pub(super) struct Estimator(LikelihoodEstimator<'static>);

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Rows {
    Training,
    Evaluated,
}

/// Likelihoods are in nats a row.
#[derive(Serialize)]
pub(super) struct Figures {
    pub(super) method: MethodName,
    pub(super) log_z: f64,
    pub(super) log_likelihood: f64,
    pub(super) annealing: Option<Annealing>,
    pub(super) directions_disagree: bool,
    pub(super) baseline_log_likelihood: f64,
    pub(super) baseline_rows: Rows,
    /// A classifier has none, and nor has a model with Gaussian units.
    pub(super) pseudo_likelihood: Option<f64>,
    pub(super) pseudo_likelihood_rows: Option<usize>,
}

impl LikelihoodFlags {
    pub(super) fn estimator(&self, seed: u64) -> Result<Option<Estimator>> {
        let mut config = LikelihoodConfig::new()
            .with_seed(seed)
            .with_method(match self.method {
                None | Some(MethodName::Auto) => LikelihoodMethod::Auto,
                Some(MethodName::Exact) => LikelihoodMethod::Exact,
                Some(MethodName::Ais) => LikelihoodMethod::Annealing,
            });
        if let Some(temperatures) = self.temperatures {
            config = config.with_temperatures(temperatures);
        }
        if let Some(chains) = self.chains {
            config = config.with_chains(chains);
        }
        Ok(self.likelihood.then_some(Estimator(config.init()?)))
    }
}

impl Estimator {
    pub(super) fn measure(
        self,
        model: &Model,
        rates: Option<&BaseRates>,
        data: &dyn Examples,
        console: Console,
    ) -> Result<Figures> {
        let mut estimator = self.0;
        if let Some(rates) = rates {
            estimator = estimator.with_base_rates(rates.clone());
        }
        let found =
            (estimator.with_callback(console.meter("finding log Z")?)).measure(model.clone(), data);
        let found = found.map_err(|error| match error {
            Error::TooManyStates { .. } => wrong_call!("{error}; use --method ais"),
            error => error.into(),
        })?;
        let pseudo = match model {
            Model::Rbm(rbm) if !rbm.visible_layer().has(Units::Gaussian) => {
                Some(rbm.pseudo_likelihood(data)?)
            }
            _ => None,
        };
        let figures = Figures {
            method: found
                .annealing
                .as_ref()
                .map_or(MethodName::Exact, |_| MethodName::Ais),
            log_z: found.log_z,
            log_likelihood: found.log_likelihood,
            directions_disagree: found.directions_disagree(),
            baseline_log_likelihood: found.baseline,
            baseline_rows: rates.map_or(Rows::Evaluated, |_| Rows::Training),
            annealing: found.annealing,
            pseudo_likelihood: pseudo.map(|pseudo| pseudo.mean),
            pseudo_likelihood_rows: pseudo.map(|pseudo| pseudo.rows),
        };
        figures.doubt().inspect(|doubt| console.warn(doubt));
        Ok(figures)
    }
}

impl Figures {
    fn doubt(&self) -> Option<String> {
        let annealing = self.annealing.as_ref()?;
        let advice = format!("try --temperatures {}", 4 * annealing.temperatures);
        let (effective, chains) = (annealing.effective_sample_size, annealing.chains);
        if self.directions_disagree {
            let gap = (self.log_likelihood - annealing.reverse_log_likelihood).abs();
            Some(format!(
                "forward and reverse AIS are {gap:.2} nats apart, so trust neither; {advice}"
            ))
        } else {
            (effective < FEWEST_EFFECTIVE * chains as f64)
                .then(|| format!("only {effective:.1} of {chains} chains count, so the error bar may be too short; {advice}"))
        }
    }
}
