//! The linear probe on a model's features, beside the same on the raw inputs.

use std::fmt;

use anyhow::{Context, Result};
use burn_rbm::{Examples, Labelled, LinearProbeConfig, Model};
use serde::Serialize;

use crate::console::Console;
use crate::data::Input;

/// Without labelled validation data, this share of the training rows chooses the L2 weight.
const HOLDOUT: f64 = 0.1;

/// The probe holds its inputs as floats, however they were stored. These take 512 MiB.
const MOST_RAW_VALUES: usize = 1 << 27;

#[derive(Serialize)]
pub(crate) struct Comparison {
    features: Outcome,
    /// `None` if the inputs are too large.
    raw: Option<Outcome>,
}

/// Errors are shares, from 0 to 1.
#[derive(Serialize)]
pub(crate) struct Outcome {
    pub(crate) l2: f64,
    pub(crate) validation_error: f64,
    pub(crate) test_error: Option<f64>,
}

/// The labelled rows for training, for validation and perhaps for testing, and their classes.
pub(crate) struct Probing {
    inputs: Vec<Input>,
    classes: Vec<Vec<usize>>,
    console: Console,
}

impl Probing {
    pub(crate) fn new(
        train: &Input,
        valid: Option<&Input>,
        test: Option<&Input>,
        seed: u64,
        console: Console,
    ) -> Result<Self> {
        let labelled =
            |input: &Input| (input.labelled_part(console)).unwrap_or_else(|| input.clone());
        let (train, valid) = (labelled(train), valid.map(labelled));
        let mut inputs = Vec::from(match valid.filter(Input::has_labels) {
            Some(valid) => [train, valid],
            None => train.hold_out(HOLDOUT, seed)?,
        });
        inputs.extend(test.map(labelled));
        Ok(Self {
            classes: number_classes(&inputs, console)?,
            inputs,
            console,
        })
    }

    pub(crate) fn on_features(&self, model: &Model, config: &LinearProbeConfig) -> Result<Outcome> {
        self.console
            .progress("fitting a linear classifier to the features");
        let features = self.inputs.iter().map(|input| model.features(input));
        self.fit(&features.collect::<Result<Vec<_>, _>>()?, model, config)
    }

    pub(crate) fn compare(&self, model: &Model, config: &LinearProbeConfig) -> Result<Comparison> {
        let features = self.on_features(model, config)?;
        let [rows, columns] = self.inputs[0].dims();
        let raw = if rows.saturating_mul(columns) > MOST_RAW_VALUES {
            self.console.note(format_args!(
                "no linear classifier on the raw inputs: {rows} × {columns} values are too many to hold with their zeros"
            ));
            None
        } else {
            self.console
                .progress("fitting a linear classifier to the raw inputs");
            Some(self.fit(&self.inputs, model, config)?)
        };
        Ok(Comparison { features, raw })
    }

    fn fit(
        &self,
        sets: &[impl Examples],
        model: &Model,
        config: &LinearProbeConfig,
    ) -> Result<Outcome> {
        let fit = || -> burn_rbm::Result<Outcome> {
            let sets =
                (sets.iter().zip(&self.classes)).map(|(set, classes)| Labelled::new(set, classes));
            let sets = sets.collect::<Result<Vec<_>, _>>()?;
            let probe = config.fit(sets[0], sets[1], &model.device())?;
            Ok(Outcome {
                l2: probe.l2(),
                validation_error: probe.validation_error(),
                test_error: sets.get(2).map(|test| probe.error(*test)).transpose()?,
            })
        };
        fit().context("the probe failed")
    }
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

impl fmt::Display for Comparison {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = |share: f64| format!("{:.2}%", 100.0 * share);
        writeln!(
            formatter,
            "linear classifier on   test error   validation error   L2 weight"
        )?;
        let raw = self.raw.as_ref().map(|raw| ("raw inputs", raw));
        for (name, outcome) in [("learned features", &self.features)]
            .into_iter()
            .chain(raw)
        {
            let test = outcome.test_error.map_or("-".to_owned(), percent);
            writeln!(
                formatter,
                "  {name:<18} {test:>12} {:>18} {:>11}",
                percent(outcome.validation_error),
                outcome.l2
            )?;
        }
        Ok(())
    }
}
