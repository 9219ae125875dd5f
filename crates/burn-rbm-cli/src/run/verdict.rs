//! A run's check of its own model.

use anyhow::Result;
use burn_rbm::{Evaluation, Model};
use serde::Serialize;

use super::Setup;
use crate::console::Console;

/// A model that gains fewer nats a row than these, times the root of its columns, has learned
/// nothing of use.
const LEAST_GAIN: f64 = 0.01;

/// What is wrong with a model as a whole.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Flaw {
    ConstantFeatures,
    NoBetterThanIndependentColumns,
}

impl Flaw {
    /// That of an RBM which was trained to model its inputs, and has these `figures` on them.
    pub(crate) fn of(model: &Model, figures: &Evaluation, setup: &Setup) -> Result<Option<Self>> {
        let train = &setup.train;
        if figures.constant_units == model.dims()[1] {
            return Ok(Some(Self::ConstantFeatures));
        }
        // Filled gaps are the model's own work, and would vouch for it.
        let Some(rates) = setup.file.base_rates().filter(|_| train.gap_count() == 0) else {
            return Ok(None);
        };
        let columns = train.layer().variables().count() as f64;
        let gain = model.gain_bound(train, rates)?;
        Ok((gain < LEAST_GAIN * columns.sqrt()).then_some(Self::NoBetterThanIndependentColumns))
    }

    pub(crate) fn warn(self, console: Console) {
        console.warn(match self {
            Self::ConstantFeatures => {
                "the features are constant: no hidden unit tells the training rows apart, so the model has learned nothing"
            }
            Self::NoBetterThanIndependentColumns => {
                "the model is no better than independent columns: its samples and likelihoods show nothing of how the columns go together"
            }
        });
    }
}
