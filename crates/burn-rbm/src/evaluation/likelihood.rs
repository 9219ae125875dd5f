//! Measuring a model's likelihood on a data set.

use burn::Tensor;
use burn::config::Config;
use burn::module::Module;
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::gpu::require_buffer;
use crate::layer::Values;
use crate::likelihood::{
    Cost, Path, effective_sample_size, exact_log_z, log_mean_exp, mean, start_rows,
};
use crate::machine::Machine;
use crate::primitives::{Primitives, with_primitives};
use crate::random::Stream;
use crate::{Annealing, BaseRates, Error, Examples, Generator, Likelihood, Model};

/// [`LikelihoodMethod::Auto`] sums over at most 2²⁵ states, with at most 2³⁵ units' inputs in all.
const AUTO_STATE_BITS: f64 = 25.0;
const AUTO_WORK_BITS: f64 = 35.0;
/// [`LikelihoodMethod::Exact`] sums over at most 2³² states, which takes hours.
const MOST_STATE_BITS: u32 = 32;
/// Finer steps than these are lost in `f32`.
const MOST_TEMPERATURES: usize = 10_000_000;
/// The chains hold a few copies of this many values.
const MOST_CHAIN_VALUES: usize = 1 << 27;

/// How `ln Z` is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum LikelihoodMethod {
    /// Exactly if the smaller layer has up to about 25 binary units, and otherwise by annealing.
    Auto,
    /// By a sum over the states of the smaller layer. Each unit doubles the time. A layer with
    /// real-valued units counts as the larger.
    Exact,
    /// By annealed importance sampling, forwards and in reverse.
    Annealing,
}

/// Configures a [`LikelihoodEstimator`].
#[derive(Config, Debug)]
pub struct LikelihoodConfig {
    /// How `ln Z` is found.
    #[config(default = "LikelihoodMethod::Auto")]
    method: LikelihoodMethod,
    /// The steps of annealing. Trial runs, which add 15% to the time, decide how they are spaced.
    #[config(default = 20_000)]
    temperatures: usize,
    /// The chains in each direction. The reverse ones start at rows that are chosen at random.
    #[config(default = 100)]
    chains: usize,
    /// The seed of the chains.
    #[config(default = 0)]
    seed: u64,
}

impl LikelihoodConfig {
    /// Checks the settings and makes the estimator.
    pub fn init<'a>(&self) -> crate::Result<LikelihoodEstimator<'a>> {
        let Self {
            temperatures,
            chains,
            ..
        } = *self;
        let valid = (1..=MOST_TEMPERATURES).contains(&temperatures);
        require(
            valid,
            "the number of temperatures",
            "from 1 to 10,000,000",
            temperatures,
        )?;
        require(chains >= 2, "the number of chains", "at least 2", chains)?;
        Ok(LikelihoodEstimator {
            config: self.clone(),
            base_rates: None,
            callback: Box::new(|_| {}),
        })
    }
}

/// Measures the log-likelihood: exactly where it can, and otherwise by annealing both ways.
///
/// ```
/// use burn_rbm::{Backend, LikelihoodConfig, RbmConfig, TrainerConfig, burn::Tensor};
///
/// let device = Backend::default().device()?;
/// let data = Tensor::<2>::from_floats([[1., 1., 0., 0.], [0., 0., 1., 1.]], &device);
/// let rbm = RbmConfig::new(4, 3).init(&device)?;
/// let rbm = TrainerConfig::new().with_epochs(500).init()?.fit(rbm, &data)?.into_model();
/// let found = LikelihoodConfig::new().init()?.measure(rbm, &data)?;
/// assert!(found.annealing.is_none() && found.log_likelihood > found.baseline);
/// # Ok::<(), burn_rbm::Error>(())
/// ```
#[must_use]
pub struct LikelihoodEstimator<'a> {
    config: LikelihoodConfig,
    base_rates: Option<BaseRates>,
    callback: Box<dyn FnMut(f64) + 'a>,
}

impl<'a> LikelihoodEstimator<'a> {
    /// Takes the baseline, and the start of annealing, from these rates: usually the training
    /// data's. Otherwise they are fitted to the rows that are measured.
    pub fn with_base_rates(self, rates: BaseRates) -> Self {
        Self {
            base_rates: Some(rates),
            ..self
        }
    }

    /// Calls `callback` now and then with the share of the work that is done.
    pub fn with_callback(self, callback: impl FnMut(f64) + 'a) -> Self {
        Self {
            callback: Box::new(callback),
            ..self
        }
    }

    /// The likelihood of `data`, which must hold only zeros and ones for units that are not
    /// Gaussian. With Gaussian units it is a density in the data's own units. For a classifier it is
    /// that of the inputs, with the class summed out.
    pub fn measure(
        &mut self,
        model: impl Into<Model>,
        data: &dyn Examples,
    ) -> crate::Result<Likelihood> {
        let model = match model.into() {
            Model::ClassRbm(model) => {
                Model::from(model.with_joint(model.joint().valid().mask_averaged()))
            }
            model => model.rbm()?.valid().mask_averaged().into(),
        };
        let device = model.device();
        let exact = self.is_exact(&model)?;
        let free_energy = model.figures(data, Values::States)?.free_energy;
        let rates = match &self.base_rates {
            Some(rates) => rates
                .check_layer(model.input_layer())
                .map(|()| rates.clone())?,
            None => model.base_rates(data)?,
        };
        let baseline = with_primitives!(&device, |ops| rates.log_likelihood(ops, data))?;
        let (log_z, annealing) = with_primitives!(&device, |ops| {
            let machine = model.rbm()?.machine(ops);
            if exact {
                (exact_log_z(&machine, &mut self.callback), None)
            } else {
                let (rates, start) = self.ends(&model, rates, data)?;
                let (log_z, annealing) = self.anneal(&machine, &rates, start, free_energy);
                (log_z, Some(annealing))
            }
        });
        Ok(Likelihood {
            log_z,
            log_likelihood: -free_energy - log_z,
            baseline,
            annealing,
        })
    }

    fn is_exact(&self, model: &Model) -> crate::Result<bool> {
        let rbm = model.rbm()?;
        let cost = Cost::new(rbm.visible_layer(), &rbm.hidden_layer());
        match self.config.method {
            LikelihoodMethod::Auto => {
                Ok(cost.state_bits <= AUTO_STATE_BITS && cost.work_bits <= AUTO_WORK_BITS)
            }
            LikelihoodMethod::Exact if cost.state_bits.is_infinite() => Err(Error::InfiniteStates),
            LikelihoodMethod::Exact if cost.state_bits > f64::from(MOST_STATE_BITS) => {
                Err(Error::TooManyStates {
                    bits: cost.state_bits.ceil(),
                    most: MOST_STATE_BITS,
                })
            }
            LikelihoodMethod::Exact => Ok(true),
            LikelihoodMethod::Annealing => Ok(false),
        }
    }

    /// Where the chains start, over all the visible units: the base rates, and the means of the
    /// reverse chains' first states.
    fn ends(
        &self,
        model: &Model,
        rates: BaseRates,
        data: &dyn Examples,
    ) -> crate::Result<(BaseRates, Tensor<2>)> {
        let LikelihoodConfig { chains, seed, .. } = &self.config;
        let [visible, hidden] = model.rbm()?.dims();
        let fits = chains.saturating_mul(visible.max(hidden).max(64)) <= MOST_CHAIN_VALUES;
        require(
            fits,
            "the number of chains",
            "few enough to fit in memory",
            chains,
        )?;
        require_buffer(
            "the chains",
            &[*chains, visible.max(hidden)],
            &model.device(),
        )?;
        let inputs = start_rows(data, *chains, *seed, &model.device())?;
        Ok(match model {
            Model::ClassRbm(model) => {
                let labels = model.class_probs(inputs.clone())?.cast(inputs.dtype());
                (
                    rates.with_group(model.classes()),
                    Tensor::cat(vec![inputs, labels], 1),
                )
            }
            _ => (rates, inputs),
        })
    }

    fn anneal<P: Primitives>(
        &mut self,
        machine: &Machine<P>,
        rates: &BaseRates,
        start: Tensor<2>,
        free_energy: f64,
    ) -> (f64, Annealing) {
        let LikelihoodConfig {
            temperatures,
            chains,
            seed,
            ..
        } = self.config;
        let generator = &mut Generator::stream(seed, Stream::Annealing);
        let start = machine
            .visible
            .binarize(machine.load_rows(start), generator.noise());
        let path = Path::new(machine, rates, temperatures);
        let [weights, reverse] = path.both_ways(&start, generator, &mut self.callback);
        // Averaging each row's own ln Z, and the free energy over all the rows, is averaging the
        // rows' log-likelihoods with the free energy as a control variate.
        let forward = log_mean_exp(&weights);
        let reverse = mean(&reverse);
        let annealing = Annealing {
            temperatures,
            chains,
            standard_error: forward.error,
            effective_sample_size: effective_sample_size(&weights),
            reverse_log_likelihood: -free_energy - reverse.value,
            reverse_standard_error: reverse.error,
        };
        (forward.value, annealing)
    }
}
