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
struct Outcome {
    l2: f64,
    validation_error: f64,
    test_error: Option<f64>,
}

pub(crate) fn compare(
    model: &Model,
    train: &Input,
    valid: Option<&Input>,
    test: Option<&Input>,
    seed: u64,
    console: Console,
) -> Result<Comparison> {
    let parts = [Some(train), valid, test].map(|input| input?.labelled_part(console));
    let train = parts[0].as_ref().unwrap_or(train);
    let (valid, test) = (parts[1].as_ref().or(valid), parts[2].as_ref().or(test));
    let halves;
    let (train, valid) = match valid.filter(|valid| valid.has_labels()) {
        Some(valid) => (train, valid),
        None => {
            halves = train.hold_out(HOLDOUT, seed)?;
            (&halves[0], &halves[1])
        }
    };
    let inputs: Vec<&Input> = [train, valid].into_iter().chain(test).collect();
    let classes = number_classes(&inputs, console)?;
    let fit = |sets: Vec<&dyn Examples>| -> burn_rbm::Result<Outcome> {
        let sets = sets
            .into_iter()
            .zip(&classes)
            .map(|(set, classes)| Labelled::new(set, classes));
        let sets = sets.collect::<Result<Vec<_>, _>>()?;
        let probe = LinearProbeConfig::new().fit(sets[0], sets[1], &model.device())?;
        let test_error = sets.get(2).map(|test| probe.error(*test)).transpose()?;
        Ok(Outcome {
            l2: probe.l2(),
            validation_error: probe.validation_error(),
            test_error,
        })
    };

    console.progress("fitting a linear classifier to the features");
    let features = inputs
        .iter()
        .map(|input| model.features(*input))
        .collect::<Result<Vec<_>, _>>()?;
    let features =
        fit(features.iter().map(|set| set as _).collect()).context("the probe failed")?;
    let [rows, columns] = train.dims();
    let raw = if rows.saturating_mul(columns) > MOST_RAW_VALUES {
        console.note(format_args!(
            "no linear classifier on the raw inputs: {rows} × {columns} values are too many to hold with their zeros"
        ));
        None
    } else {
        console.progress("fitting a linear classifier to the raw inputs");
        Some(fit(inputs.iter().map(|&set| set as _).collect()).context("the probe failed")?)
    };
    Ok(Comparison { features, raw })
}

/// Each row's class, numbered by the labels of the first input.
fn number_classes(inputs: &[&Input], console: Console) -> Result<Vec<Vec<usize>>> {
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
