//! `rbm evaluate`.

use std::fmt;

use anyhow::Result;
use burn_rbm::burn::tensor::Device;
use burn_rbm::{Evaluation, Preprocessing};
use serde::Serialize;

use super::model_and_data::ModelAndData;
use crate::console::Console;

#[derive(clap::Args)]
pub(crate) struct Evaluate {
    #[command(flatten)]
    inputs: ModelAndData,
}

#[derive(Serialize)]
struct Report {
    visible: usize,
    hidden: usize,
    preprocessing: Vec<Preprocessing>,
    #[serde(flatten)]
    figures: Evaluation,
}

impl Evaluate {
    pub(super) fn run(self, device: &Device, console: Console) -> Result<()> {
        let (model, input) = self.inputs.load(device, console)?;
        let ([visible, hidden], figures) = (model.rbm().dims(), model.rbm().evaluate(&input)?);
        console.result(&Report {
            visible,
            hidden,
            preprocessing: input.steps().to_vec(),
            figures,
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            visible,
            hidden,
            figures,
            ..
        } = self;
        write!(
            formatter,
            "a {visible} × {hidden} RBM on {} rows",
            figures.rows
        )?;
        for step in &self.preprocessing {
            match step {
                Preprocessing::ImageBytes => write!(formatter, ", divided by 255")?,
                Preprocessing::Divide { by } => write!(formatter, ", divided by {by}")?,
                Preprocessing::Threshold { at } => write!(formatter, ", thresholded at {at}")?,
                _ => {}
            }
        }
        writeln!(formatter)?;
        for (name, value, unit) in [
            (
                "reconstruction cross-entropy",
                format!("{:.3}", figures.cross_entropy),
                " nats a row",
            ),
            (
                "squared reconstruction error",
                format!("{:.3}", figures.squared_error),
                " a row",
            ),
            (
                "free energy",
                format!("{:.3}", figures.free_energy),
                " nats a row",
            ),
            (
                "mean hidden probability",
                format!("{:.3}", figures.mean_activation),
                "",
            ),
            ("dead hidden units", figures.dead_units.to_string(), ""),
            (
                "saturated hidden units",
                figures.saturated_units.to_string(),
                "",
            ),
        ] {
            writeln!(formatter, "  {name:<28} {value:>10}{unit}")?;
        }
        Ok(())
    }
}
