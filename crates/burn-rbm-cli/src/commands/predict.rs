//! `rbm predict`.

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use burn_rbm::{Backend, Output};
use burn_rbm_data::write_labels;
use serde::Serialize;

use super::model_and_data::ModelAndData;
use super::ratings::Given;
use crate::console::Console;

use crate::failure::wrong_call;
use crate::files::{are_same_output, is_table, require_extension};
use crate::streaming::write_rows;
use crate::written::Written;

#[derive(clap::Args)]
pub(crate) struct Predict {
    /// The file for the labels: .csv, .parquet, .txt or .npy; for ratings, not .txt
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
