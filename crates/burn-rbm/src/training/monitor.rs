//! Watching a run between epochs.

use std::cell::LazyCell;

use burn::Tensor;

use super::{InputMode, TrainerConfig};
use crate::batch::{MeanFilled, Sample, Weighing, sample, spans_within};
use crate::labels::LabelGroup;
use crate::likelihood::{Tracker, rows_with_gaps};
use crate::machine::Machine;
use crate::primitives::Primitives;
use crate::trajectory::Reservoir;
use crate::{Binarized, Error, Examples, Measure, ModelKind, Rbm, Result};

/// Validation data with more rows that have gaps gets the likelihood of a sample.
const MOST_ROWS_WITH_GAPS: usize = 1000;

/// The data of a run.
#[derive(Clone, Copy)]
pub(super) struct Watched<'d> {
    pub(super) data: &'d dyn Examples,
    pub(super) validation: Option<&'d dyn Examples>,
    /// What goes into the gaps, for any figure but the likelihood.
    pub(super) means: &'d [f32],
}

/// A [`Measure`] with what it needs.
enum Gauge {
    CrossEntropy,
    SquaredError,
    LogLikelihood(Box<Tracker>),
    ClassLogLikelihood { classes: usize },
    ClassError { classes: usize },
}

type Rows<'d> = Box<dyn Examples + 'd>;

pub(super) struct Monitor<'d> {
    gauge: Gauge,
    /// A fixed random sample of the training rows, which are whole and count alike.
    pub(super) sample: Tensor<2>,
    /// The validation data without its gaps.
    whole_validation: Option<Rows<'d>>,
    /// A sample of the training rows, and the validation data, as the gauge takes them.
    train: Sample,
    validation: Option<Rows<'d>>,
}

impl<'d> Monitor<'d> {
    pub(super) fn new(
        config: &TrainerConfig,
        rbm: &Rbm,
        classes: Option<usize>,
        watched: Watched<'d>,
    ) -> Result<Self> {
        let device = rbm.device().without_autodiff();
        let [_, hidden] = rbm.dims();
        let seed = config.seed;
        let whole = |data: &'d dyn Examples| -> Rows<'d> {
            let means = watched.means;
            match data.has_gaps() {
                true => Box::new(MeanFilled { data, means }),
                false => Box::new(data),
            }
        };
        let gauged = |data: &'d dyn Examples| -> Result<Rows<'d>> {
            Ok(match (config.measure, config.inputs) {
                (Measure::LogLikelihood, InputMode::Sampled) => {
                    Box::new(Binarized::new(data, rbm.visible_layer(), seed)?)
                }
                (Measure::LogLikelihood, _) => {
                    rbm.visible_layer().check_known_states(data, &device)?;
                    Box::new(data)
                }
                _ => whole(data),
            })
        };
        let data = gauged(watched.data)?;
        let train = Sample::new(&data, hidden, seed, &device)?;
        let mut validation = watched.validation.map(gauged).transpose()?;
        if let Some(all) = validation.as_ref().filter(|all| all.has_gaps())
            && rows_with_gaps(all, &device)? > MOST_ROWS_WITH_GAPS
        {
            validation = Some(Box::new(Sample::new(all, hidden, seed, &device)?));
        }
        // Without weights or gaps those are the same rows, and a stream would cost another pass.
        let sample = match train.has_gaps() || watched.data.weights().is_some() {
            true => sample(&whole(watched.data), hidden, seed, &device)?,
            false => train.rows.clone(),
        };
        let classes = classes.ok_or(Error::NotClassifier {
            kind: ModelKind::Rbm,
        });
        let gauge = match config.measure {
            Measure::CrossEntropy => Gauge::CrossEntropy,
            Measure::SquaredError => Gauge::SquaredError,
            Measure::ClassLogLikelihood => Gauge::ClassLogLikelihood { classes: classes? },
            Measure::RSquared => {
                return Err(Error::NotRegressor {
                    kind: ModelKind::Rbm,
                });
            }
            Measure::ClassError => Gauge::ClassError { classes: classes? },
            Measure::LogLikelihood => {
                let held_out = validation.as_deref().unwrap_or(&train);
                let tracker = Tracker::new(rbm, watched.data, held_out, seed)?;
                Gauge::LogLikelihood(Box::new(tracker))
            }
        };
        Ok(Self {
            gauge,
            sample,
            whole_validation: watched.validation.map(whole),
            train,
            validation,
        })
    }

    /// The measure on the sample, and on the validation data.
    pub(super) fn figures<P: Primitives>(
        &self,
        machine: &Machine<P>,
        reservoir: Option<&Reservoir<P>>,
    ) -> Result<(f64, Option<f64>)> {
        let log_z = match &self.gauge {
            Gauge::LogLikelihood(tracker) => {
                let of_reservoir = reservoir.and_then(|reservoir| reservoir.log_z(machine));
                of_reservoir.unwrap_or_else(|| tracker.log_z(machine))
            }
            _ => 0.0,
        };
        let mean = |data| Ok(self.mean(machine, data)? - log_z);
        let validation = self.validation.as_deref();
        Ok((mean(&self.train)?, validation.map(mean).transpose()?))
    }

    /// The validation data, or else the sample.
    pub(super) fn held_out(&self) -> &dyn Examples {
        self.whole_validation.as_deref().unwrap_or(&self.sample)
    }

    fn mean<P: Primitives>(&self, machine: &Machine<P>, data: &dyn Examples) -> Result<f64> {
        let classes = match &self.gauge {
            Gauge::LogLikelihood(tracker) if data.has_gaps() => {
                return Ok(-tracker.free_energy_with_gaps(machine, data)?);
            }
            Gauge::ClassLogLikelihood { classes } | Gauge::ClassError { classes } => *classes,
            _ => 1,
        };
        let labels = LazyCell::new(|| LabelGroup::new(machine, classes));
        let device = machine.ops.device();
        let team = data.team();
        let own = team.share(data.dims()[0]);
        let spans = spans_within(data, own.clone(), machine.dims()[1] * classes, device)?;
        let chunks = spans.map(|span| span.read_rows(data, device));
        let all = Weighing::of(data)?;
        let mut sum = 0.0;
        for chunk in all.within(own).along(chunks) {
            let (chunk, weights) = chunk?;
            let layer = &machine.visible;
            let visible = &machine.load_batch(chunk);
            let sent_down = || machine.expected_down(&machine.hidden_means(visible));
            sum += match self.gauge {
                Gauge::CrossEntropy => weights.sum_of(layer.cross_entropy(visible, &sent_down())),
                Gauge::SquaredError => weights.sum_of(layer.squared_error(visible, sent_down())),
                Gauge::LogLikelihood(_) => {
                    -weights.sum_of(machine.free_energy(visible, &machine.up(visible)))
                }
                Gauge::ClassLogLikelihood { .. } => {
                    weights.sum_of(labels.judge(machine, visible).0)
                }
                Gauge::ClassError { .. } => weights.sum(labels.judge(machine, visible).1),
            };
        }
        Ok(team.all(sum)?.iter().sum::<f64>() / all.total())
    }
}
