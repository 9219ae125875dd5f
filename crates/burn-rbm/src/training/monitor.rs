//! Watching a run between epochs.

use std::cell::LazyCell;

use burn::Tensor;

use super::{InputMode, TrainerConfig};
use crate::batch::{chunks, fetch, sample_rows};
use crate::labels::LabelGroup;
use crate::layer::Values;
use crate::likelihood::Tracker;
use crate::machine::Machine;
use crate::primitives::Primitives;
use crate::tensors::total;
use crate::{Binarized, Error, Examples, Measure, ModelKind, Rbm, Result};

/// A [`Measure`] with what it needs.
enum Gauge {
    CrossEntropy,
    SquaredError,
    LogLikelihood(Tracker),
    ClassLogLikelihood { classes: usize },
    ClassError { classes: usize },
}

pub(super) struct Monitor<'d> {
    gauge: Gauge,
    /// A fixed random sample of the training rows.
    pub(super) sample: Tensor<2>,
    validation: Option<&'d dyn Examples>,
    /// The validation data as the likelihood takes it, if the inputs are sampled.
    binarized: Option<Binarized<'d>>,
}

impl<'d> Monitor<'d> {
    pub(super) fn new(
        config: &TrainerConfig,
        rbm: &Rbm,
        classes: Option<usize>,
        data: &dyn Examples,
        validation: Option<&'d dyn Examples>,
    ) -> Result<Self> {
        let device = rbm.device().without_autodiff();
        let layer = rbm.visible_layer();
        let seed = config.seed;
        let rows = sample_rows(data, rbm.dims()[1], seed);
        let mut sample = fetch(data, &rows, &device)?;
        let mut binarized = None;
        let classes = classes.ok_or(Error::NotClassifier {
            kind: ModelKind::Rbm,
        });
        let gauge = match config.measure {
            Measure::CrossEntropy => Gauge::CrossEntropy,
            Measure::SquaredError => Gauge::SquaredError,
            Measure::ClassLogLikelihood => Gauge::ClassLogLikelihood { classes: classes? },
            Measure::ClassError => Gauge::ClassError { classes: classes? },
            Measure::LogLikelihood => {
                if config.inputs == InputMode::Sampled {
                    sample = fetch(&Binarized::new(data, layer, seed)?, &rows, &device)?;
                    binarized = validation
                        .map(|data| Binarized::new(data, layer, seed))
                        .transpose()?;
                } else {
                    for data in [data].into_iter().chain(validation) {
                        layer.check(data, Values::States, &device)?;
                    }
                }
                let held_out = binarized.as_ref().map(|data| data as _).or(validation);
                Gauge::LogLikelihood(Tracker::new(rbm, data, held_out.unwrap_or(&sample), seed)?)
            }
        };
        Ok(Self {
            gauge,
            sample,
            validation,
            binarized,
        })
    }

    /// The measure on the sample, and on the validation data.
    pub(super) fn figures<P: Primitives>(
        &self,
        machine: &Machine<P>,
    ) -> Result<(f64, Option<f64>)> {
        let log_z = match &self.gauge {
            Gauge::LogLikelihood(tracker) => tracker.log_z(machine),
            _ => 0.0,
        };
        let mean = |data| Ok(self.mean(machine, data)? - log_z);
        let validation = self
            .binarized
            .as_ref()
            .map(|data| data as _)
            .or(self.validation);
        Ok((mean(&self.sample)?, validation.map(mean).transpose()?))
    }

    /// The validation data, or else the sample.
    pub(super) fn held_out(&self) -> &dyn Examples {
        self.validation.unwrap_or(&self.sample)
    }

    fn mean<P: Primitives>(&self, machine: &Machine<P>, data: &dyn Examples) -> Result<f64> {
        let classes = match self.gauge {
            Gauge::ClassLogLikelihood { classes } | Gauge::ClassError { classes } => classes,
            _ => 1,
        };
        let labels = LazyCell::new(|| LabelGroup::new(machine, classes));
        let mut sum = 0.0;
        for chunk in chunks(data, machine.dims()[1] * classes, machine.ops.device())? {
            let visible = &machine.load_rows(chunk?);
            let sent_down = || machine.expected_down(&machine.hidden_means(visible));
            sum += match self.gauge {
                Gauge::CrossEntropy => total(machine.visible.cross_entropy(visible, &sent_down())),
                Gauge::SquaredError => total(machine.visible.squared_error(visible, sent_down())),
                Gauge::LogLikelihood(_) => {
                    -total(machine.free_energy(visible, &machine.up(visible)))
                }
                Gauge::ClassLogLikelihood { .. } => labels.judge(machine, visible).0,
                Gauge::ClassError { .. } => labels.judge(machine, visible).1 as f64,
            };
        }
        Ok(sum / data.dims()[0] as f64)
    }
}
