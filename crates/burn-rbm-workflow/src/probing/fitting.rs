//! Fitting the probe to a run's data.

use burn_rbm::burn::tensor::Device;
use burn_rbm::{Examples, Labelled, LinearProbeConfig, Measured, Model};

use super::outcome::{ProbeComparison, ProbeErrors, ProbeOutcome};
use crate::data::{Input, Task};
use crate::error::{Place, Result, Within};
use crate::memory::require_room_to_probe;
use crate::observer::{Note, Observer, Warning, Work};

/// Without labelled validation data, this share of the training rows chooses the L2 weight.
const HOLDOUT: f64 = 0.1;

/// The probe holds its inputs as floats, however they were stored. These take 512 MiB.
const MOST_RAW_VALUES: usize = 1 << 27;

/// The labelled rows for training, for validation and perhaps for testing.
pub(crate) struct Probing<'a> {
    inputs: Vec<Input>,
    targets: Targets,
    observer: &'a dyn Observer,
}

/// One for each row of each input.
enum Targets {
    Classes(Vec<Vec<usize>>),
    Quantities(Vec<Vec<f64>>),
}

impl<'a> Probing<'a> {
    pub(crate) fn new(
        task: Task,
        train: &Input,
        valid: Option<&Input>,
        test: Option<&Input>,
        seed: u64,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let labelled = |input: &Input| input.clone().labelled_part(observer);
        let train = labelled(train);
        let mut inputs = Vec::from(match valid.map(labelled).filter(Input::has_labels) {
            Some(valid) => [train, valid],
            None => train.hold_out(HOLDOUT, seed)?,
        });
        inputs.extend(test.map(labelled));
        let targets = match task {
            Task::Classify => Targets::Classes(number_classes(&inputs, observer)?),
            Task::Regress => {
                let quantities = inputs.iter().map(Input::quantities);
                Targets::Quantities(quantities.collect::<Result<_>>()?)
            }
        };
        Ok(Self {
            inputs,
            targets,
            observer,
        })
    }

    pub(crate) fn observed_by(self, observer: &'a dyn Observer) -> Self {
        Self { observer, ..self }
    }

    /// With every class counting equally in each data set.
    pub(crate) fn balanced(mut self) -> Result<Self> {
        if let Targets::Classes(classes) = &self.targets {
            let inputs = self.inputs.into_iter().zip(classes);
            self.inputs = inputs
                .map(|(input, classes)| input.balanced(classes))
                .collect::<Result<_>>()?;
        }
        Ok(self)
    }

    pub(crate) fn on_features(
        &self,
        model: &Model,
        config: &LinearProbeConfig,
    ) -> Result<ProbeOutcome> {
        let held = self.inputs[..2].iter().map(|input| input.dims()[0]);
        require_room_to_probe(held.sum(), model.dims()[1])?;
        let features = self.inputs.iter().map(|input| model.features(input));
        let features = features.collect::<Result<Vec<_>, _>>()?;
        let meter = self.observer.meter(Work::ProbingFeatures);
        self.fit(&features, config, &model.device(), meter)
    }

    pub(crate) fn compare(
        &self,
        model: &Model,
        config: &LinearProbeConfig,
    ) -> Result<ProbeComparison> {
        Ok(ProbeComparison {
            features: self.on_features(model, config)?,
            raw: self.on_inputs(model, config)?,
        })
    }

    /// `None` if they are too many to hold.
    pub(crate) fn on_inputs(
        &self,
        model: &Model,
        config: &LinearProbeConfig,
    ) -> Result<Option<ProbeOutcome>> {
        let [rows, columns] = self.inputs[0].dims();
        Ok(if rows.saturating_mul(columns) > MOST_RAW_VALUES {
            self.observer.note(Note::NoRawProbe { rows, columns });
            None
        } else {
            // An L2 weight means little on columns of unlike scales.
            let inputs = self.inputs.iter().map(|input| model.standardized(input));
            let meter = self.observer.meter(Work::ProbingInputs);
            Some(self.fit(&Vec::from_iter(inputs), config, &model.device(), meter)?)
        })
    }

    fn fit(
        &self,
        sets: &[impl Examples],
        config: &LinearProbeConfig,
        device: &Device,
        meter: impl FnMut(f64),
    ) -> Result<ProbeOutcome> {
        let outcome = match &self.targets {
            Targets::Classes(classes) => classify(sets, classes, config, device, meter),
            Targets::Quantities(quantities) => regress(sets, quantities, config, device, meter),
        };
        outcome.within(Place::Probe)
    }
}

fn classify(
    sets: &[impl Examples],
    classes: &[Vec<usize>],
    config: &LinearProbeConfig,
    device: &Device,
    meter: impl FnMut(f64),
) -> burn_rbm::Result<ProbeOutcome> {
    let sets = sets
        .iter()
        .zip(classes)
        .map(|(set, classes)| Labelled::new(set, classes));
    let sets = sets.collect::<Result<Vec<_>, _>>()?;
    let probe = config.fit_with_progress(sets[0], sets[1], device, meter)?;
    Ok(ProbeOutcome {
        l2: probe.l2(),
        errors: ProbeErrors::Classes {
            validation_error: probe.validation_error(),
            test_error: sets.get(2).map(|test| probe.error(*test)).transpose()?,
        },
    })
}

fn regress(
    sets: &[impl Examples],
    quantities: &[Vec<f64>],
    config: &LinearProbeConfig,
    device: &Device,
    meter: impl FnMut(f64),
) -> burn_rbm::Result<ProbeOutcome> {
    let sets = sets
        .iter()
        .zip(quantities)
        .map(|(set, numbers)| Measured::new(set, numbers));
    let sets = sets.collect::<Result<Vec<_>, _>>()?;
    let probe = config.fit_ridge(sets[0], sets[1], device, meter)?;
    Ok(ProbeOutcome {
        l2: probe.l2(),
        errors: ProbeErrors::Quantity {
            validation_rmse: probe.validation_rmse(),
            test_rmse: sets.get(2).map(|test| probe.rmse(*test)).transpose()?,
        },
    })
}

/// Each row's class, numbered by the labels of the first input.
fn number_classes(inputs: &[Input], observer: &dyn Observer) -> Result<Vec<Vec<usize>>> {
    let names = inputs[0].label_names().unwrap_or_default();
    if let [only] = &names[..] {
        observer.warn(Warning::OneClassToProbe {
            label: only.clone(),
        });
    }
    inputs
        .iter()
        .map(|input| input.classes(&names, observer))
        .collect()
}
