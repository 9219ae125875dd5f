//! The likelihood.

use burn_rbm::{
    Annealing, BaseRates, GapFigures, LikelihoodConfig, LikelihoodEstimator, LikelihoodMethod,
    Model,
};
use serde::{Deserialize, Serialize};

use super::Binarization;
use crate::data::Input;
#[cfg(feature = "clap")]
use crate::declaration::flags;
use crate::declaration::settings;
use crate::error::{Error, Result, SettingError};
use crate::observer::{Observer, Warning, Work};

/// With a smaller share of the forward chains that count, the error bar is itself unsure.
const FEWEST_EFFECTIVE: f64 = 0.1;

/// Annealed gaps may cost so many nats a row without a warning.
const MOST_SHORTFALL: f64 = 0.2;

/// How log Z is found.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// Exactly if the model is small, and else by annealing.
    Auto,
    /// By a sum over the states of the smaller layer.
    Exact,
    /// By annealed importance sampling.
    Ais,
}

settings! {
    /// Whether and how to measure the likelihood.
    pub struct LikelihoodSettings {
        /// Measure the log-likelihood and the pseudo-likelihood too
        #[arg(long, num_args = 0, default_missing_value = "true", help_heading = "Likelihood")]
        likelihood: Option<bool> => false,
        /// How to find log Z [default: auto, which is exact up to about 25 units in the smaller layer]
        #[arg(long, value_parser = flags::word::<Method>(), requires = "likelihood", help_heading = "Likelihood")]
        method: Option<Method> => Method::Auto,
        /// Steps of annealing, each way [default: 20000, and up to 16 times as many while the directions disagree]
        #[arg(long, value_name = "N", requires = "likelihood", help_heading = "Likelihood")]
        temperatures: Option<usize> => 20_000,
        /// Chains, each way; the reverse ones start at random rows
        #[arg(long, value_name = "N", requires = "likelihood", help_heading = "Likelihood")]
        chains: Option<usize> = 100,
    }
}

/// The rows that the baseline's independent columns are fitted to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum BaselineRows {
    /// The model's own.
    Training,
    /// Those that are measured.
    Evaluated,
}

/// Likelihoods are in nats a row.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LikelihoodFigures {
    /// `Exact` only if nothing was annealed.
    pub method: Method,
    /// The log of the partition function.
    pub log_z: f64,
    /// Exact, or by annealing forwards. If the directions disagree, go by the interval.
    pub log_likelihood: f64,
    /// The range that both directions span with their errors, if log Z is not exact.
    pub log_likelihood_interval: Option<[f64; 2]>,
    /// The errors and the reverse run, if log Z is not exact.
    pub annealing: Option<Annealing>,
    /// For data with gaps, whose rows have the likelihood of their known values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gaps: Option<GapFigures>,
    /// Whether the two directions are too far apart to trust either.
    pub directions_disagree: bool,
    /// That of independent columns.
    pub baseline_log_likelihood: f64,
    /// What those are fitted to.
    pub baseline_rows: BaselineRows,
    /// A classifier has none, and nor has a model with Gaussian, ordinal or count units.
    pub pseudo_likelihood: Option<f64>,
    /// The rows that it is measured on, which are whole ones.
    pub pseudo_likelihood_rows: Option<usize>,
}

impl LikelihoodSettings {
    /// Refuses a value that is out of its range.
    pub fn check(&self) -> Result<()> {
        self.estimator(0, None).map(drop)
    }

    pub(crate) fn estimator(
        &self,
        seed: u64,
        rates: Option<&BaseRates>,
    ) -> Result<LikelihoodEstimator<'static>> {
        let method = match self.method() {
            Method::Auto => LikelihoodMethod::Auto,
            Method::Exact => LikelihoodMethod::Exact,
            Method::Ais => LikelihoodMethod::Annealing,
        };
        let estimator = LikelihoodConfig::new()
            .with_seed(seed)
            .with_method(method)
            .with_temperatures(self.temperatures())
            .with_most_temperatures(self.temperatures)
            .with_chains(self.chains())
            .init()?;
        Ok(match rates {
            Some(rates) => estimator.with_base_rates(rates.clone()),
            None => estimator,
        })
    }

    pub(super) fn measure(
        &self,
        model: &Model,
        input: &Input,
        binarization: Binarization,
        seed: u64,
        rates: Option<&BaseRates>,
        observer: &dyn Observer,
    ) -> Result<LikelihoodFigures> {
        let found = self
            .estimator(seed, rates)?
            .with_callback(observer.meter(Work::FindingLogZ))
            .measure(model.clone(), &binarization.apply(input, model)?);
        let found = found.map_err(|cause| match cause {
            burn_rbm::Error::TooManyStates { .. } => {
                SettingError::TooLargeForExact { cause }.into()
            }
            burn_rbm::Error::NotTaken { row, column, .. } if input.layer().has_whole_numbers() => {
                input.not_taken(row, column).into()
            }
            other => Error::from(other),
        })?;
        let pseudo = match model {
            Model::Rbm(rbm) if rbm.visible_layer().has_only_probabilities() => {
                match input.whole_rows() {
                    Some(whole) => {
                        Some(rbm.pseudo_likelihood(&binarization.apply(&whole, model)?)?)
                    }
                    None => None,
                }
            }
            _ => None,
        };
        let figures = LikelihoodFigures {
            method: match found.is_exact() {
                true => Method::Exact,
                false => Method::Ais,
            },
            log_z: found.log_z,
            log_likelihood: found.log_likelihood,
            log_likelihood_interval: found.interval(),
            directions_disagree: found.directions_disagree(),
            baseline_log_likelihood: found.baseline,
            baseline_rows: rates.map_or(BaselineRows::Evaluated, |_| BaselineRows::Training),
            annealing: found.annealing,
            gaps: found.gaps,
            pseudo_likelihood: pseudo.map(|pseudo| pseudo.mean),
            pseudo_likelihood_rows: pseudo.map(|pseudo| pseudo.rows),
        };
        for doubt in figures.doubt().into_iter().chain(figures.doubt_of_gaps()) {
            observer.warn(doubt);
        }
        Ok(figures)
    }
}

impl LikelihoodFigures {
    fn doubt_of_gaps(&self) -> Option<Warning> {
        let gaps = self.gaps.filter(|gaps| gaps.shortfall > MOST_SHORTFALL)?;
        Some(Warning::HastyGaps {
            rows: gaps.annealed_rows,
            shortfall: gaps.shortfall,
        })
    }

    fn doubt(&self) -> Option<Warning> {
        let annealing = self.annealing.as_ref()?;
        let Annealing {
            temperatures,
            chains,
            ..
        } = *annealing;
        if self.directions_disagree {
            let gap = (self.log_likelihood - annealing.reverse_log_likelihood).abs();
            return Some(Warning::AnnealingDisagrees {
                gap,
                interval: self.log_likelihood_interval?,
                temperatures,
            });
        }
        let effective = annealing.effective_sample_size;
        (effective < FEWEST_EFFECTIVE * chains as f64).then_some(Warning::FewEffectiveChains {
            effective,
            chains,
            temperatures,
        })
    }
}
