//! `rbm transform`, `reconstruct` and `score`: a row out for each row in.

use std::path::PathBuf;

use anyhow::Result;
use burn_rbm::{Backend, Output};

use super::model_and_data::ModelAndData;
use crate::console::Console;
use crate::files::require_extension;
use crate::streaming::write_rows;
use crate::written::Written;

#[derive(clap::Args)]
pub(crate) struct Apply {
    /// The file to write: .npy, .csv or .parquet
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    inputs: ModelAndData,
}

impl Apply {
    pub(super) fn run(self, output: Output, backend: Backend, console: Console) -> Result<()> {
        require_extension("--out", &self.out, &["npy", "csv", "parquet"])?;
        self.inputs.prepare_output(&self.out)?;
        if output == Output::Features
            && let Some(recommender) = self.inputs.recommender(backend, console)?
        {
            let features = recommender.transform(self.inputs.data())?;
            features.save(&self.out)?;
            let [users, units] = features.dims();
            let what = format!("{units} features for each of {users} users");
            return console.result(&Written::new(&self.out, what));
        }
        let fitted = self.inputs.model(backend, console)?;
        // An output that the model lacks is refused before the data is read.
        fitted.output_names(output)?;
        let input = fitted.read_for(self.inputs.data(), output)?;
        let [rows, columns] = write_rows(&self.out, &input, &fitted, output)?;
        let what = format!("{rows} × {columns} values");
        console.result(&Written::new(&self.out, what))
    }
}
