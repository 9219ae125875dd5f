//! New rows from a model.

use std::iter::repeat_n;
use std::ops::Range;

use burn::Tensor;
use burn::config::Config;
use burn_rbm_kernels::Noise;

use crate::batch::PartialRows;
use crate::error::{require, require_some};
use crate::gpu::{largest_buffer, require_buffer};
use crate::layer::Values;
use crate::primitives::{Primitives, with_primitives};
use crate::random::Stream;
use crate::sampling::{Bridge, Clamp, Ensemble, require_temperatures};
use crate::tensors::likeliest;
use crate::tensors::{tensor, values};
use crate::{BaseRates, Error, Generator, Model, Rbm, WithGaps};

/// No matrix holds over 1 GiB.
const MOST_VALUES: usize = 1 << 28;

/// The chains that run together hold about 16 MiB in their widest layer.
const BATCH_VALUES: usize = 1 << 22;

/// Fewer chains would not pay for a pass over the weights, nor measure the swap rates well.
const FEWEST_CHAINS: usize = 128;

/// How often the temperatures move in the first half of a run.
const RESPACINGS: usize = 8;

/// Configures a [`Simulator`].
#[derive(Config, Debug)]
pub struct SimulatorConfig {
    /// The Gibbs steps of each chain. Without tempering, the first quarter of them cool it from the
    /// base rates to the model. If that has [rungs](Rbm::rungs), three quarters climb those instead.
    #[config(default = 2000)]
    pub(super) gibbs_steps: usize,
    /// For parallel tempering, the number of temperatures. It takes that many times as long, and
    /// gives each mode its share where a single chain would stay in one.
    pub(super) temperatures: Option<usize>,
    /// The seed of the chains.
    #[config(default = 0)]
    seed: u64,
}

impl SimulatorConfig {
    /// Checks the settings and makes the simulator.
    pub fn init<'a>(&self) -> crate::Result<Simulator<'a>> {
        require_some("the number of Gibbs steps", self.gibbs_steps)?;
        self.temperatures.map(require_temperatures).transpose()?;
        Ok(Simulator {
            config: self.clone(),
            generator: Generator::stream(self.seed, Stream::Samples),
            base_rates: None,
            class: None,
            uses_ladder: true,
            callback: Box::new(|_| {}),
        })
    }
}

/// Draws rows from an RBM, a [`ClassRbm`](crate::ClassRbm) or a stack, or fills the gaps in given
/// rows. Each row has a chain of its own, and each call new random numbers.
///
/// ```
/// use burn_rbm::{Backend, Model, RbmConfig, SimulatorConfig, TrainerConfig, burn::Tensor};
///
/// let device = Backend::default().device()?;
/// let data = Tensor::<2>::from_floats([[1., 1., 0., 0.], [0., 0., 1., 1.]], &device);
/// let rbm = RbmConfig::new(4, 3).init(&device)?;
/// let model = Model::from(TrainerConfig::new().with_epochs(2000).init()?.fit(rbm, &data)?.into_model());
/// let given = Tensor::<2>::from_floats([[1., 1., f32::NAN, f32::NAN]], &device).repeat_dim(0, 50);
/// let samples = SimulatorConfig::new().with_gibbs_steps(20).init()?.sample_given(&model, given)?;
/// assert!(samples.rows.narrow(1, 2, 2).mean().into_scalar::<f32>() < 0.2);
/// # Ok::<(), burn_rbm::Error>(())
/// ```
#[must_use]
pub struct Simulator<'a> {
    pub(super) config: SimulatorConfig,
    pub(super) generator: Generator,
    base_rates: Option<BaseRates>,
    class: Option<usize>,
    pub(super) uses_ladder: bool,
    pub(super) callback: Box<dyn FnMut(f64) + 'a>,
}

/// What a [`Simulator`] has drawn.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Samples {
    /// Rows of inputs.
    pub rows: Tensor<2>,
    /// The means that their last draw was from. They make smoother pictures.
    pub means: Tensor<2>,
    /// From a classifier, the class of each row.
    pub classes: Option<Vec<usize>>,
    /// With tempering, the share of the swaps that each pair of neighbouring temperatures accepted
    /// in the second half of the run, from the hottest down. A rate near 0 calls for more of them.
    pub swap_rates: Vec<f64>,
}

impl Samples {
    fn joined(batches: impl Iterator<Item = crate::Result<Self>>) -> crate::Result<Self> {
        let batches = batches.collect::<crate::Result<Vec<_>>>()?;
        let last = batches.last().ok_or(Error::Empty)?;
        let rows = batches.iter().map(|batch| batch.rows.clone());
        let means = batches.iter().map(|batch| batch.means.clone());
        let classes = batches.iter().map(|batch| batch.classes.as_deref());
        Ok(Self {
            rows: Tensor::cat(rows.collect(), 0),
            means: Tensor::cat(means.collect(), 0),
            classes: (classes.collect::<Option<Vec<_>>>()).map(|classes| classes.concat()),
            swap_rates: last.swap_rates.clone(),
        })
    }
}

impl<'a> Simulator<'a> {
    /// Starts the chains from these rates: usually the training data's. Otherwise they start from
    /// the visible biases, which may be far from any mode.
    pub fn with_base_rates(self, rates: BaseRates) -> Self {
        Self {
            base_rates: Some(rates),
            ..self
        }
    }

    /// Cools the chains from the base rates even if the model has [rungs](Rbm::rungs).
    pub fn without_ladder(self) -> Self {
        Self {
            uses_ladder: false,
            ..self
        }
    }

    /// Holds a classifier's label at this class.
    pub fn with_class(self, class: usize) -> Self {
        Self {
            class: Some(class),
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

    /// `count` rows. In a stack the chains run in the top RBM, and each layer below is then drawn
    /// from the one above.
    pub fn sample(&mut self, model: &Model, count: usize) -> crate::Result<Samples> {
        let fits = count.saturating_mul(model.dims()[0]) <= MOST_VALUES;
        let expected = "few enough to fit in memory";
        require(fits, "the number of samples", expected, count)?;
        require_buffer("the samples", &[count, model.dims()[0]], &model.device())?;
        Samples::joined(self.sample_in_batches(model, count, None)?)
    }

    /// For each row of `given`, a draw of the values that are NaN given the others.
    pub fn sample_given(&mut self, model: &Model, given: Tensor<2>) -> crate::Result<Samples> {
        require_givens(model, &given)?;
        let [count, width] = given.dims();
        let given = PartialRows::new(given);
        let inputs = move |rows: Range<usize>| {
            PartialRows::of_rows(given.rows().skip(rows.start).take(rows.len()), width)
        };
        Samples::joined(self.batches(model, count, inputs)?)
    }

    /// [`sample`](Self::sample), a batch at a time, so that any `count` fits in memory. Every row
    /// has those values of `given` that are not NaN. A batch's swap rates are the means so far.
    pub fn sample_in_batches<'s>(
        &'s mut self,
        model: &'s Model,
        count: usize,
        given: Option<Tensor<1>>,
    ) -> crate::Result<impl Iterator<Item = crate::Result<Samples>> + use<'s, 'a>> {
        let [width, _] = model.dims();
        let row = match given.map(Tensor::unsqueeze) {
            Some(given) => {
                require_givens(model, &given)?;
                PartialRows::new(given)
            }
            None => PartialRows::of_cells(repeat_n(None, width), width),
        };
        self.batches(model, count, move |rows| {
            PartialRows::of_rows(row.rows().cycle().take(rows.len()), width)
        })
    }

    /// Draws `count` rows in batches of equal size, whose `inputs` have gaps where they are free.
    fn batches<'s, F: Fn(Range<usize>) -> PartialRows>(
        &'s mut self,
        model: &'s Model,
        count: usize,
        inputs: F,
    ) -> crate::Result<impl Iterator<Item = crate::Result<Samples>> + use<'s, 'a, F>> {
        require_some("the number of samples", count)?;
        self.check(model)?;
        let widest = (model.rbms()?.iter().flat_map(Rbm::dims)).fold(64, usize::max);
        let row_values = widest.saturating_mul(self.rungs());
        let most = (BATCH_VALUES / row_values)
            .max(FEWEST_CHAINS)
            .min(MOST_VALUES / row_values)
            .min(largest_buffer(&model.device()) / widest)
            .max(1);
        let height = count.div_ceil(count.div_ceil(most));
        let mut mean_rates = vec![0.0; self.rungs() - 1];
        Ok((0..count).step_by(height).map(move |first| {
            let end = count.min(first.saturating_add(height));
            let shares = first as f64 / count as f64..end as f64 / count as f64;
            let samples = self.draw(model, inputs(first..end), shares)?;
            for (mean, rate) in mean_rates.iter_mut().zip(&samples.swap_rates) {
                *mean += (rate - *mean) * ((end - first) as f64 / end as f64);
            }
            Ok(Samples {
                swap_rates: mean_rates.clone(),
                ..samples
            })
        }))
    }

    pub(super) fn check(&self, model: &Model) -> crate::Result<()> {
        model.rbms()?.iter().try_for_each(Rbm::require_confined)?;
        match (self.class, model.classes()) {
            (Some(_), None) => Err(Error::NotClassifier { kind: model.kind() }),
            (Some(class), Some(classes)) => require(
                class < classes,
                "a class",
                "below the number of classes",
                class,
            ),
            (None, _) => Ok(()),
        }
    }

    /// The start of the chains in the lowest RBM, over all its visible units.
    pub(super) fn rates(&self, model: &Model) -> crate::Result<Option<BaseRates>> {
        let Some(rates) = self.base_rates.clone() else {
            return Ok(None);
        };
        rates.check_layer(model.input_layer())?;
        Ok(Some(
            model
                .classes()
                .into_iter()
                .fold(rates, BaseRates::with_group),
        ))
    }

    /// What is given of all the visible units: the `inputs`, and any class.
    pub(super) fn given_states(&self, model: &Model, inputs: PartialRows) -> PartialRows {
        let Some(classes) = model.classes() else {
            return inputs;
        };
        let label = (0..classes).map(|unit| self.class.map(|class| f32::from(class == unit)));
        inputs.beside(&PartialRows::of_cells(label, classes))
    }

    /// Runs chains for so many `steps`, and shows `watch` each step's number and outcome. They begin at
    /// the hidden states of any `start`, and else at the base rates.
    pub(super) fn run<P: Primitives>(
        &mut self,
        bridge: &Bridge<P>,
        clamp: Option<&Clamp<P::Matrix>>,
        start: Option<P::Matrix>,
        [chains, steps]: [usize; 2],
        mut watch: impl FnMut(&mut Self, usize, &Ensemble<P::Matrix>),
    ) -> Ensemble<P::Matrix> {
        let machine = bridge.machine;
        let rungs = self.rungs();
        let cools = rungs == 1 && start.is_none();
        let start = start.unwrap_or_else(|| {
            // At first the chains are at or near `β = 0`, where the hidden states do not count.
            let projection = machine.up(&bridge.draw_base(chains, self.generator.noise()));
            bridge.draw_hidden(projection, 0.0, self.generator.noise())
        });
        let mut ensemble = Ensemble::new(start, rungs);
        let mut sweepers = ensemble.sweepers(bridge);
        let period = (steps / 2 / RESPACINGS).max(2);
        for step in 1..=steps {
            let cooling = match cools {
                true => (4.0 * step as f32 / steps as f32).min(1.0),
                false => 1.0,
            };
            ensemble.step(bridge, &mut sweepers, cooling, clamp, &mut self.generator);
            if step == steps || step % period == 0 && 2 * step <= steps {
                ensemble.respace();
            }
            watch(self, step, &ensemble);
        }
        ensemble
    }

    pub(super) fn noise(&mut self) -> Noise {
        self.generator.noise()
    }

    fn rungs(&self) -> usize {
        self.config.temperatures.unwrap_or(1)
    }

    /// One batch, which takes the work through these `shares` of it.
    fn draw(
        &mut self,
        model: &Model,
        inputs: PartialRows,
        shares: Range<f64>,
    ) -> crate::Result<Samples> {
        let layers = model.rbms()?;
        let top = layers.len() - 1;
        let [count, width] = inputs.dims();
        let rates = if top == 0 { self.rates(model)? } else { None };
        let given = self.given_states(model, inputs);
        let device = model.device().without_autodiff();
        let steps = self.config.gibbs_steps;
        let (drawn, swap_rates) = with_primitives!(&device, |ops| {
            let machine = |layer: &Rbm| layer.machine(ops.clone()).mask_averaged();
            let machines = Vec::from_iter(layers.iter().map(machine));
            let is_held = given.gaps().contains(&false);
            let clamp = is_held.then(|| Clamp::new(&machines[0], &given));
            let bridge = Bridge::new(&machines[top], rates.as_ref());
            let model = (&layers[top], &machines[top]);
            let climbed = if self.climbs(model.0) {
                3 * steps / 4
            } else {
                0
            };
            let overall =
                |step: f64| shares.start + step / steps as f64 * (shares.end - shares.start);
            let start = match (self.climbs(model.0), is_held) {
                (false, _) => None,
                (true, false) => {
                    let rows = self.climb(model, [count, climbed], |callback, done| {
                        callback(overall(done * climbed as f64))
                    });
                    Some(
                        model
                            .1
                            .sample_hidden(&model.1.visible.encode(rows), self.noise()),
                    )
                }
                (true, true) => {
                    let donors = self.donors(model);
                    let donors = self.fitting(model.1, &donors, &given, 1).pop();
                    donors.map(|donors| self.start_from(model.1, &given, &donors))
                }
            };
            let size = [count, steps - climbed];
            let ensemble = self.run(&bridge, clamp.as_ref(), start, size, |this, step, _| {
                (this.callback)(overall((climbed + step) as f64));
            });
            let mut hidden = ensemble.coldest().clone();
            for machine in machines[1..].iter().rev() {
                hidden = machine
                    .visible
                    .decode(machine.sample_visible(&hidden, self.noise()));
            }
            let lowest = &machines[0];
            let inputs = lowest.down(&hidden);
            let rows = lowest.visible.draw(inputs.clone(), self.noise());
            let drawn = [rows, lowest.visible.means(inputs)].map(|rows| lowest.unload_rows(rows));
            (drawn, ensemble.swap_rates())
        });
        let [rows, means] =
            drawn.map(|drawn| tensor(given.filled(&values(drawn)), given.dims(), &device));
        Ok(Samples {
            classes: (model.classes())
                .map(|classes| likeliest(rows.clone().narrow(1, width, classes))),
            rows: rows.narrow(1, 0, width),
            means: means.narrow(1, 0, width),
            swap_rates,
        })
    }
}

/// Refuses values that the model cannot be given.
fn require_givens(model: &Model, given: &Tensor<2>) -> crate::Result<()> {
    model.rbm()?;
    require_some("the number of samples", given.dims()[0])?;
    (model.input_layer()).check(&WithGaps::new(given), Values::Partial, &model.device())
}
