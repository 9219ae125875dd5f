//! What `rbm evaluate` prints of a stack or a fine-tuned network.

use std::fmt;

use anyhow::Result;
use burn_rbm::{Evaluation, Examples, Model, Output};
use serde::Serialize;

use super::report::line;
use crate::run::shape;

#[derive(Serialize)]
pub(super) struct DeepReport {
    #[serde(skip)]
    title: String,
    visible: usize,
    widths: Vec<usize>,
    rows: usize,
    /// Of the reconstruction through all the layers.
    #[serde(skip_serializing_if = "Option::is_none")]
    squared_error: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    class_error: Option<f64>,
    /// Each RBM of a stack, on the features of those below it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    layers: Vec<Evaluation>,
}

impl DeepReport {
    pub(super) fn new(
        model: &Model,
        data: &dyn Examples,
        class_error: Option<f64>,
    ) -> Result<Self> {
        let mut layers = Vec::new();
        if let Model::Dbn(dbn) = model {
            for (index, rbm) in dbn.layers().iter().enumerate() {
                layers.push(match index {
                    0 => rbm.evaluate(data)?,
                    _ => rbm.evaluate(&dbn.truncated(index)?.features(data)?)?,
                });
            }
        }
        let kind = match model {
            Model::Dbn(_) => "stack",
            Model::DeepClassifier(_) => "classifier",
            Model::Autoencoder(_) => "autoencoder",
            _ => "network",
        };
        let reconstructs = model.check_output(Output::Reconstruction).is_ok();
        Ok(Self {
            title: format!("a {} {kind}", shape(model)),
            visible: model.dims()[0],
            widths: model.widths(),
            rows: data.dims()[0],
            squared_error: (reconstructs.then(|| model.squared_error(data))).transpose()?,
            class_error,
            layers,
        })
    }
}

impl fmt::Display for DeepReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{} on {} rows", self.title, self.rows)?;
        if let Some(error) = self.class_error {
            line(
                out,
                "classification error",
                100.0 * error,
                2,
                "% of the rows",
            )?;
        }
        if let Some(error) = self.squared_error {
            line(
                out,
                "squared reconstruction error",
                error,
                3,
                "a row, through all layers",
            )?;
        }
        if !self.layers.is_empty() {
            writeln!(
                out,
                "\n  layer  units  cross-entropy  mean probability  dead  saturated"
            )?;
        }
        for ((number, width), layer) in (1..).zip(&self.widths).zip(&self.layers) {
            writeln!(
                out,
                "  {number:>5} {width:>6} {:>14.3} {:>17.3} {:>5} {:>10}",
                layer.cross_entropy, layer.mean_activation, layer.dead_units, layer.saturated_units
            )?;
        }
        Ok(())
    }
}
