//! Measuring a model's likelihood on a data set.

use burn::Tensor;
use burn::config::Config;
use burn::module::Module;
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::gpu::require_buffer;
use crate::layer::Values;
use crate::likelihood::{
    Budget, Cost, Held, Path, exact_log_z, log_mean_exp, mean, rows_with_gaps, start_rows,
};
use crate::machine::Machine;
use crate::primitives::{Primitives, with_primitives};
use crate::random::Stream;
use crate::tensors::effective_sample_size;
use crate::trajectory::Climb;
use crate::{Annealing, BaseRates, Error, Examples, GapFigures, Generator, Likelihood, Model, Rbm};

/// [`LikelihoodMethod::Auto`] sums over at most 2²⁵ states, with at most 2³⁵ units' inputs in all.
const AUTO_STATE_BITS: f64 = 25.0;
const AUTO_WORK_BITS: f64 = 35.0;
/// [`LikelihoodMethod::Exact`] sums over at most 2³² states, which takes hours.
const MOST_STATE_BITS: u32 = 32;
/// The sums over the gaps of all rows take at most 2³⁴ units' inputs, unless annealing takes longer.
const AUTO_GAP_WORK_BITS: f64 = 34.0;
/// Finer steps than these are lost in `f32`.
const MOST_TEMPERATURES: usize = 10_000_000;
/// Each new run has so many times the steps of the last.
const LENGTHENING: usize = 4;
/// A ladder is climbed up to so many times, while the standard error of `ln Z` is above this.
const MOST_CLIMBS: usize = 8;
const FINE_ERROR: f64 = 0.03;
/// By default no run has more steps than these, nor more work than so many steps of 784 × 500 weights.
const MOST_USUAL_TEMPERATURES: usize = 320_000;
const MOST_USUAL_WORK: usize = 80_000 * 784 * 500;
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
    /// real-valued units counts as the larger. Gaussian units on both sides are integrated out.
    Exact,
    /// By annealed importance sampling, forwards and in reverse. A row's gaps are still summed over
    /// where that is quicker.
    Annealing,
}

/// Configures a [`LikelihoodEstimator`].
#[derive(Config, Debug)]
pub struct LikelihoodConfig {
    /// How `ln Z` is found.
    #[config(default = "LikelihoodMethod::Auto")]
    method: LikelihoodMethod,
    /// The steps of annealing. Trial runs, which add 15% to the time, decide how they are spaced.
    /// Rows whose gaps are annealed share as many steps again.
    #[config(default = 20_000)]
    temperatures: usize,
    /// While the [directions disagree](Likelihood::directions_disagree), annealing is run again with four
    /// times the steps, up to so many. Without it, steps other than the default stay as they are, and the
    /// default may grow to 320,000, or less in a model of over 100,000 weights. Within as many steps, a
    /// model with [rungs](Rbm::rungs) gets up to eight times the chains if its estimate is noisy.
    most_temperatures: Option<usize>,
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

    /// Calls `callback` now and then with the share of the work that is done. That starts again when
    /// annealing is [lengthened](LikelihoodConfig::with_most_temperatures).
    pub fn with_callback(self, callback: impl FnMut(f64) + 'a) -> Self {
        Self {
            callback: Box::new(callback),
            ..self
        }
    }

    /// The likelihood of `data`, which must hold states and no means: zeros and ones for binary
    /// units. With Gaussian units it is a density in the data's own units. For a classifier it is
    /// that of the inputs, with the class summed out.
    ///
    /// A row with [gaps](Examples::has_gaps) has the likelihood of its known values. That is exact if
    /// its gaps or the hidden layer have few enough states, and is otherwise found by annealing.
    pub fn measure(
        &mut self,
        model: impl Into<Model>,
        data: &dyn Examples,
    ) -> crate::Result<Likelihood> {
        let model = mask_averaged(model.into())?;
        let device = model.device();
        let exact = self.is_exact(&model)?;
        let before = if data.has_gaps() { 0.5 } else { 0.0 };
        let (free_energy, gaps) = self.mean_free_energy(&model, data, before)?;
        let rates = self.rates(&model, data)?;
        let baseline = with_primitives!(&device, |ops| rates.log_likelihood(ops, data))?;
        let rates = model.joint_rates(rates);
        let figures = |log_z, annealing| Likelihood {
            log_z,
            log_likelihood: -free_energy - log_z,
            baseline,
            annealing,
            gaps,
        };
        let rbm = model.rbm()?;
        with_primitives!(&device, |ops| {
            let machine = rbm.machine(ops);
            if exact {
                let mut progress = |done| (self.callback)(before + done * (1.0 - before));
                return Ok(figures(exact_log_z(&machine, &mut progress), None));
            }
            let start = self.start(&model, &machine, &rates, data)?;
            let mut steps = self.config.temperatures;
            loop {
                let [forward, reverse] =
                    self.anneal((rbm, &machine), &rates, &start, steps, before);
                // Averaging each row's own ln Z, and the free energy over all the rows, is averaging the
                // rows' log-likelihoods with the free energy as a control variate.
                let [log_z, reverse] = [log_mean_exp(&forward), mean(&reverse)];
                let annealing = Annealing {
                    temperatures: steps,
                    rungs: rbm.rungs(),
                    chains: forward.len(),
                    standard_error: log_z.error,
                    effective_sample_size: effective_sample_size(&forward),
                    reverse_log_likelihood: -free_energy - reverse.value,
                    reverse_standard_error: reverse.error,
                };
                let found = figures(log_z.value, Some(annealing));
                steps *= LENGTHENING;
                if !found.directions_disagree() || steps > self.most_temperatures(rbm) {
                    return Ok(found);
                }
            }
        })
    }

    fn most_temperatures(&self, rbm: &Rbm) -> usize {
        let [visible, hidden] = rbm.dims();
        let usual = match self.config.temperatures == LikelihoodConfig::new().temperatures {
            true => MOST_USUAL_TEMPERATURES.min(MOST_USUAL_WORK / (visible * hidden)),
            false => 0,
        };
        (self.config.most_temperatures.unwrap_or(usual)).min(MOST_TEMPERATURES)
    }

    /// The mean log-likelihood of more `data`, under a model whose [`log_z`](Likelihood::log_z) has
    /// been [measured](Self::measure).
    pub fn measure_with_log_z(
        &mut self,
        model: impl Into<Model>,
        data: &dyn Examples,
        log_z: f64,
    ) -> crate::Result<f64> {
        let model = mask_averaged(model.into())?;
        self.is_exact(&model)?;
        let (free_energy, _) = self.mean_free_energy(&model, data, 1.0)?;
        Ok(-free_energy - log_z)
    }

    /// Those of the model's inputs.
    fn rates(&self, model: &Model, data: &dyn Examples) -> crate::Result<BaseRates> {
        let Some(rates) = &self.base_rates else {
            return model.base_rates(data);
        };
        rates.check_layer(model.input_layer())?;
        Ok(rates.clone())
    }

    /// Summing out any gaps is this `share` of the work.
    fn mean_free_energy(
        &mut self,
        model: &Model,
        data: &dyn Examples,
        share: f64,
    ) -> crate::Result<(f64, Option<GapFigures>)> {
        if !data.has_gaps() {
            return Ok((model.figures(data, Values::States)?.free_energy, None));
        }
        let device = model.device();
        model.input_layer().check_known_states(data, &device)?;
        let rates = model.joint_rates(self.rates(model, data)?);
        let rows = rows_with_gaps(data, &device)?;
        let generator = &mut Generator::stream(self.config.seed, Stream::Gaps);
        let (free_energy, gaps) = with_primitives!(&device, |ops| {
            let machine = model.rbm()?.machine(ops);
            let held = Held::new(&machine, Some(&rates), self.budget(), rows);
            held.mean_free_energy(data, generator, &mut |done| (self.callback)(done * share))?
        });
        Ok((free_energy, Some(gaps)))
    }

    fn budget(&self) -> Budget {
        let config = &self.config;
        Budget {
            work: match config.method {
                LikelihoodMethod::Auto => AUTO_GAP_WORK_BITS.exp2(),
                // Neither sum of a row is longer than that of its layer, which is known to be finite.
                LikelihoodMethod::Exact => f64::MAX,
                LikelihoodMethod::Annealing => 0.0,
            },
            steps: (2 * config.temperatures).saturating_mul(config.chains),
        }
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

    /// The means of the reverse chains' first states, over all the visible units.
    fn start<P: Primitives>(
        &self,
        model: &Model,
        machine: &Machine<P>,
        rates: &BaseRates,
        data: &dyn Examples,
    ) -> crate::Result<Tensor<2>> {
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
            _ if data.has_gaps() => {
                let held = Held::new(machine, Some(rates), self.budget(), *chains);
                held.completed(inputs, &mut Generator::stream(*seed, Stream::Samples))
            }
            Model::ClassRbm(model) => {
                let labels = model.class_probs(inputs.clone())?.cast(inputs.dtype());
                Tensor::cat(vec![inputs, labels], 1)
            }
            _ => inputs,
        })
    }

    /// The forward and the reverse chains' estimates of `ln Z`. The share `before` of the work is done already.
    fn anneal<P: Primitives>(
        &mut self,
        (rbm, machine): (&Rbm, &Machine<P>),
        rates: &BaseRates,
        start: &Tensor<2>,
        steps: usize,
        before: f64,
    ) -> [Vec<f64>; 2] {
        let most_runs = (self.most_temperatures(rbm) / steps).min(MOST_CLIMBS);
        let generator = &mut Generator::stream(self.config.seed, Stream::Annealing);
        let start = machine.load_rows(start.clone());
        let start = &machine.visible.binarize(start, generator.noise());
        let progress = &mut |done| (self.callback)(before + done * (1.0 - before));
        let ladder = rbm.ladder();
        if ladder.is_empty() {
            return Path::new(machine, Some(rates), steps).both_ways(start, generator, progress);
        }
        let climb = Climb::new(&ladder, machine, generator);
        let [mut forward, mut reverse] = climb.both_ways(start, steps, generator, progress);
        // Rungs differ in their clusters' shares. More steps leave the noise of that, and more chains do not.
        for _ in 1..most_runs {
            if log_mean_exp(&forward).error < FINE_ERROR {
                break;
            }
            let [up, down] = climb.both_ways(start, steps, generator, progress);
            forward.extend(up);
            reverse.extend(down);
        }
        [forward, reverse]
    }
}

/// The one RBM that the model stands for, outside any graph.
fn mask_averaged(model: Model) -> crate::Result<Model> {
    Ok(match model {
        Model::ClassRbm(model) => model
            .with_joint(model.joint().valid().mask_averaged())
            .into(),
        model => {
            model.rbm()?.require_confined()?;
            model.rbm()?.valid().mask_averaged().into()
        }
    })
}
