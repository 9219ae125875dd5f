//! Watching a run between epochs.

use burn::Tensor;

use super::{InputMode, TrainerConfig};
use crate::classifier::LabelGroup;
use crate::examples::{chunks, fetch, sample_rows, total};
use crate::likelihood::Tracker;
use crate::measure::{cross_entropy, squared_error};
use crate::model::{Machine, Values};
use crate::primitives::Primitives;
use crate::{
    Binarized, Error, Evaluation, Examples, Groups, Measure, Model, Rbm, Result, Topography,
};

/// A [`Measure`] with what it needs.
enum Gauge<M> {
    CrossEntropy,
    SquaredError,
    LogLikelihood(Tracker),
    ClassLogLikelihood(LabelGroup<M>),
    ClassError(LabelGroup<M>),
}

pub(super) struct Monitor<'d, M> {
    gauge: Gauge<M>,
    /// A fixed random sample of the training rows.
    pub(super) sample: Tensor<2>,
    validation: Option<&'d dyn Examples>,
    /// The validation data as the likelihood takes it, if the inputs are sampled.
    binarized: Option<Binarized<'d>>,
}

impl<'d, M: Clone> Monitor<'d, M> {
    pub(super) fn new(
        config: &TrainerConfig,
        rbm: &Rbm,
        labels: Option<&LabelGroup<M>>,
        data: &dyn Examples,
        validation: Option<&'d dyn Examples>,
    ) -> Result<Self> {
        let (device, [_, hidden]) = (rbm.device().without_autodiff(), rbm.dims());
        let (layer, seed) = (rbm.visible_layer(), config.seed);
        let rows = sample_rows(data, hidden, seed);
        let (mut sample, mut binarized) = (fetch(data, &rows, &device)?, None);
        let labels = || labels.cloned().ok_or(Error::NO_CLASSES);
        let gauge = match config.measure {
            Measure::CrossEntropy => Gauge::CrossEntropy,
            Measure::SquaredError => Gauge::SquaredError,
            Measure::ClassLogLikelihood => Gauge::ClassLogLikelihood(labels()?),
            Measure::ClassError => Gauge::ClassError(labels()?),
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
    pub(super) fn figures<P: Primitives<Matrix = M>>(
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

    pub(super) fn structure(&self, rbm: Rbm, groups: &Groups) -> Result<(Evaluation, Topography)> {
        let (model, data) = (Model::from(rbm), self.validation.unwrap_or(&self.sample));
        Ok((model.evaluate(data)?, model.topography(data, groups)?))
    }

    fn mean<P: Primitives<Matrix = M>>(
        &self,
        machine: &Machine<P>,
        data: &dyn Examples,
    ) -> Result<f64> {
        let (ops, [_, hidden]) = (&machine.ops, machine.dims());
        let width = match &self.gauge {
            Gauge::ClassLogLikelihood(labels) | Gauge::ClassError(labels) => {
                hidden * labels.classes(ops)
            }
            _ => hidden,
        };
        let mut sum = 0.0;
        for chunk in chunks(data, width, ops.device())? {
            let visible = &machine.load_rows(chunk?);
            let sent_down = || machine.expected_down(&machine.hidden_probs(visible));
            sum += match &self.gauge {
                Gauge::CrossEntropy => cross_entropy(machine, visible, &sent_down()),
                Gauge::SquaredError => squared_error(machine, visible, sent_down()),
                Gauge::LogLikelihood(_) => {
                    -total(machine.free_energy(visible, &machine.up(visible)))
                }
                Gauge::ClassLogLikelihood(labels) => labels.judge(machine, visible).0,
                Gauge::ClassError(labels) => labels.judge(machine, visible).1 as f64,
            };
        }
        Ok(sum / data.dims()[0] as f64)
    }
}
