//! `rbm predict`.

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use burn_rbm::{Backend, Output};
use burn_rbm_data::write_labels;
use burn_rbm_workflow::{Fitted, TargetError};
use serde::Serialize;

use super::model_and_data::ModelAndData;
use super::ratings::Given;
use crate::console::Console;

use crate::failure::wrong_call;
use crate::files::{are_same_output, is_table, require_extension};
use crate::pictures::shown;
use crate::streaming::write_rows;
use crate::tables::regression_error;
use crate::written::Written;

#[derive(clap::Args)]
pub(crate) struct Predict {
    /// The file for the labels: .csv, .parquet, .txt or .npy; for quantities and ratings, not .txt
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Also write each class's probability, a column a class, to this .csv, .parquet or .npy file
    #[arg(long, value_name = "FILE")]
    probabilities: Option<PathBuf>,
    #[command(flatten)]
    given: Given,
    #[command(flatten)]
    inputs: ModelAndData,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    labels: Written,
    probabilities: Option<String>,
    /// In the order of the probabilities' columns.
    classes: Vec<String>,
    /// If the data has labels.
    error: Option<f64>,
}

#[derive(Serialize)]
struct Predictions {
    #[serde(flatten)]
    written: Written,
    /// If the data has them.
    targets: Vec<TargetError>,
}

impl fmt::Display for Predictions {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.written)?;
        for TargetError { target, error, .. } in &self.targets {
            write!(
                formatter,
                "\nagainst the data's own {}: {}",
                shown(target),
                regression_error(*error)
            )?;
        }
        Ok(())
    }
}

impl Predict {
    pub(super) fn run(self, backend: Backend, console: Console) -> Result<()> {
        require_extension("--out", &self.out, &["csv", "txt", "npy", "parquet"])?;
        self.inputs.prepare_output(&self.out)?;
        if let Some(recommender) = self.given.recommender(&self.inputs, backend, console)? {
            if self.probabilities.is_some() {
                return Err(wrong_call!("--probabilities does not apply to ratings"));
            }
            return self
                .given
                .predict(&recommender, self.inputs.data(), &self.out, console);
        }
        if let Some(path) = &self.probabilities {
            require_extension("--probabilities", path, &["csv", "npy", "parquet"])?;
            self.inputs.prepare_output(path)?;
            if are_same_output(path, &self.out)? {
                return Err(wrong_call!("--out and --probabilities must be two files"));
            }
        }
        let fitted = self.inputs.model(backend, console)?;
        if fitted.target_names().is_ok() {
            return self.quantities(&fitted, console);
        }
        let classes = fitted.class_names()?;
        let input = fitted.read(self.inputs.data())?;
        let prediction = fitted.classify(&input)?;
        if let Some(path) = &self.probabilities {
            write_rows(path, &input, &fitted, Output::ClassProbs)?;
        }
        let labels = prediction.labels();
        write_labels(
            &self.out,
            fitted.label_column(),
            &labels,
            input.dataset().ids(),
        )?;
        if input.dataset().ids().is_some() && !is_table(&self.out) {
            console.note("only a .csv or .parquet file has a place for the IDs");
        }

        console.result(&Report {
            labels: Written::new(&self.out, format!("{} labels", labels.len())),
            probabilities: self.probabilities.map(|path| path.display().to_string()),
            classes,
            error: prediction.error,
        })
    }

    fn quantities(self, fitted: &Fitted, console: Console) -> Result<()> {
        require_extension("--out", &self.out, &["csv", "npy", "parquet"])?;
        if self.probabilities.is_some() {
            return Err(wrong_call!("--probabilities does not apply to a regressor"));
        }
        let input = fitted.read(self.inputs.data())?;
        let targets = fitted.target_errors(&input)?;
        let [rows, columns] = write_rows(&self.out, &input, fitted, Output::Quantities)?;
        let written = Written::new(&self.out, format!("{rows} × {columns} predictions"));
        console.result(&Predictions { written, targets })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.labels)?;
        if let Some(path) = &self.probabilities {
            write!(
                formatter,
                ", and the probabilities of {} classes to {path}",
                self.classes.len()
            )?;
        }
        if let Some(error) = self.error {
            write!(
                formatter,
                "\n{:.2}% differ from the data's own labels",
                100.0 * error
            )?;
        }
        Ok(())
    }
}
