//! Fitting the probe to a run's data.

use anyhow::{Context, Result};
use burn_rbm::burn::tensor::Device;
use burn_rbm::{Examples, Labelled, LinearProbeConfig, Measured, Model};

use super::outcome::{Comparison, Errors, Outcome};
use crate::console::Console;
use crate::data::{Input, Task};
use crate::memory::require_room_to_probe;

/// Without labelled validation data, this share of the training rows chooses the L2 weight.
const HOLDOUT: f64 = 0.1;

/// The probe holds its inputs as floats, however they were stored. These take 512 MiB.
const MOST_RAW_VALUES: usize = 1 << 27;

/// The labelled rows for training, for validation and perhaps for testing.
pub(crate) struct Probing {
    inputs: Vec<Input>,
    targets: Targets,
    console: Console,
}

/// One for each row of each input.
enum Targets {
    Classes(Vec<Vec<usize>>),
    Quantities(Vec<Vec<f64>>),
}

impl Probing {
    pub(crate) fn new(
        task: Task,
        train: &Input,
        valid: Option<&Input>,
        test: Option<&Input>,
        seed: u64,
        console: Console,
    ) -> Result<Self> {
        let labelled =
            |input: &Input| (input.labelled_part(console)).unwrap_or_else(|| input.clone());
        let train = labelled(train);
        let mut inputs = Vec::from(match valid.map(labelled).filter(Input::has_labels) {
            Some(valid) => [train, valid],
            None => train.hold_out(HOLDOUT, seed)?,
        });
        inputs.extend(test.map(labelled));
        let targets = match task {
            Task::Classify => Targets::Classes(number_classes(&inputs, console)?),
            Task::Regress => {
                let quantities = inputs.iter().map(Input::quantities);
                Targets::Quantities(quantities.collect::<Result<_>>()?)
            }
        };
        Ok(Self {
            inputs,
            targets,
            console,
        })
    }

    pub(crate) fn on_features(&self, model: &Model, config: &LinearProbeConfig) -> Result<Outcome> {
        let held = self.inputs[..2].iter().map(|input| input.dims()[0]);
        require_room_to_probe(held.sum(), model.dims()[1])?;
        let features = self.inputs.iter().map(|input| model.features(input));
        let features = features.collect::<Result<Vec<_>, _>>()?;
        let meter = self.console.meter("fitting a linear model to the features");
        self.fit(&features, config, &model.device(), meter?)
    }

    pub(crate) fn compare(&self, model: &Model, config: &LinearProbeConfig) -> Result<Comparison> {
        let features = self.on_features(model, config)?;
        let [rows, columns] = self.inputs[0].dims();
        let raw = if rows.saturating_mul(columns) > MOST_RAW_VALUES {
            self.console.note(format_args!(
                "no linear model of the raw inputs: {rows} × {columns} values are too many to hold with their zeros"
            ));
            None
        } else {
            // An L2 weight means little on columns of unlike scales.
            let inputs = self.inputs.iter().map(|input| model.standardized(input));
            let meter = self
                .console
                .meter("fitting a linear model to the raw inputs");
            Some(self.fit(&Vec::from_iter(inputs), config, &model.device(), meter?)?)
        };
        Ok(Comparison { features, raw })
    }

    fn fit(
        &self,
        sets: &[impl Examples],
        config: &LinearProbeConfig,
        device: &Device,
        meter: impl FnMut(f64),
    ) -> Result<Outcome> {
        let outcome = match &self.targets {
            Targets::Classes(classes) => classify(sets, classes, config, device, meter),
            Targets::Quantities(quantities) => regress(sets, quantities, config, device, meter),
        };
        outcome.context("the probe failed")
    }
}

fn classify(
    sets: &[impl Examples],
    classes: &[Vec<usize>],
    config: &LinearProbeConfig,
    device: &Device,
    meter: impl FnMut(f64),
) -> burn_rbm::Result<Outcome> {
    let sets = (sets.iter().zip(classes)).map(|(set, classes)| Labelled::new(set, classes));
    let sets = sets.collect::<Result<Vec<_>, _>>()?;
    let probe = config.fit_with_progress(sets[0], sets[1], device, meter)?;
    Ok(Outcome {
        l2: probe.l2(),
        errors: Errors::Classes {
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
) -> burn_rbm::Result<Outcome> {
    let sets = (sets.iter().zip(quantities)).map(|(set, numbers)| Measured::new(set, numbers));
    let sets = sets.collect::<Result<Vec<_>, _>>()?;
    let probe = config.fit_ridge(sets[0], sets[1], device, meter)?;
    Ok(Outcome {
        l2: probe.l2(),
        errors: Errors::Quantity {
            validation_rmse: probe.validation_rmse(),
            test_rmse: sets.get(2).map(|test| probe.rmse(*test)).transpose()?,
        },
    })
}

/// Each row's class, numbered by the labels of the first input.
fn number_classes(inputs: &[Input], console: Console) -> Result<Vec<Vec<usize>>> {
    let names = inputs[0].label_names().unwrap_or_default();
    if let [only] = &names[..] {
        console.warn(format_args!(
            "every training row has the label {only:?}, so the probe shows nothing"
        ));
    }
    inputs
        .iter()
        .map(|input| input.classes(&names, console))
        .collect()
}
