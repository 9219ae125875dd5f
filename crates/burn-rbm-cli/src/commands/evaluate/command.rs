//! The arguments.

use std::path::PathBuf;

use anyhow::Result;
use burn_rbm::Backend;
use burn_rbm_data::write_atomically;
use burn_rbm_workflow::{Data, EvaluationSettings};

use super::report::Report;
use crate::commands::model_and_data::ModelAndData;
use crate::commands::ratings::Given;
use crate::console::Console;
use crate::failure::wrong_call;
use crate::files::{prepare_output, require_extension};
use crate::pictures::{components_svg, confusion_svg};

#[derive(clap::Args)]
pub(crate) struct Evaluate {
    /// Labels for DATA, to measure a classifier's or a regressor's errors
    #[arg(long, value_name = "DATA")]
    labels: Option<Data>,
    /// A weight for each row of DATA; a weight of 2 is the row twice
    #[arg(long, value_name = "DATA")]
    row_weights: Option<Data>,
    /// Compare these rows, such as those of `rbm sample`, with DATA
    #[arg(long, value_name = "FILE")]
    samples: Option<Data>,
    /// Draw DATA and the --samples on DATA's first two principal components, or else a classifier's confusion matrix
    #[arg(long, value_name = "FILE.svg")]
    out: Option<PathBuf>,
    #[command(flatten)]
    given: Given,
    #[command(flatten)]
    settings: EvaluationSettings,
    #[command(flatten)]
    inputs: ModelAndData,
}

impl Evaluate {
    pub(crate) fn run(self, backend: Backend, console: Console) -> Result<()> {
        let data = self.inputs.data().with_labels(self.labels);
        let data = data.with_weights(self.row_weights);
        if let Some(recommender) = self.given.recommender(&self.inputs, backend, console)? {
            self.settings.refuse_for_ratings()?;
            if self.samples.is_some() || self.out.is_some() {
                return Err(wrong_call!("--samples and --out do not apply to ratings"));
            }
            return self.given.evaluate(&recommender, data, console);
        }
        if let Some(out) = &self.out {
            require_extension("--out", out, &["svg"])?;
            self.inputs.prepare_output(out)?;
            prepare_output(out, self.samples.iter().filter_map(Data::file))?;
        }
        let fitted = self.inputs.model(backend, console)?;
        let figures = match self.samples {
            Some(samples) => fitted.evaluate_with_samples(data, samples, &self.settings)?,
            None => fitted.evaluate(data, &self.settings)?,
        };
        if let Some(out) = self.out {
            let svg = match (figures.samples(), figures.classes()) {
                (Some(fidelity), _) => components_svg(fidelity)?,
                (_, Some(table)) => confusion_svg(table)?,
                _ => {
                    return Err(wrong_call!(
                        "--out needs --samples, or a classifier and labels"
                    ));
                }
            };
            write_atomically(&out, svg.as_bytes())?;
        }
        console.result(&Report {
            fitted: &fitted,
            figures,
        })
    }
}
