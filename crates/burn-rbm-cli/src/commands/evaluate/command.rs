//! The arguments.

use anyhow::Result;
use burn_rbm::Backend;
use burn_rbm_workflow::{Data, EvaluationSettings};

use super::report::Report;
use crate::commands::model_and_data::ModelAndData;
use crate::commands::ratings::Given;
use crate::console::Console;

#[derive(clap::Args)]
pub(crate) struct Evaluate {
    /// Labels for DATA, to count a classifier's errors
    #[arg(long, value_name = "DATA")]
    labels: Option<Data>,
    /// A weight for each row of DATA; a weight of 2 is the row twice
    #[arg(long, value_name = "DATA")]
    row_weights: Option<Data>,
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
            return self.given.evaluate(&recommender, data, console);
        }
        let fitted = self.inputs.model(backend, console)?;
        let figures = fitted.evaluate(data, &self.settings)?;
        console.result(&Report {
            fitted: &fitted,
            figures,
        })
    }
}
