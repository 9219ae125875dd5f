//! `rbm transform`, `reconstruct` and `score`: a row out for each row in.

use std::path::PathBuf;

use anyhow::{Result, bail};
use burn_rbm::burn::tensor::Device;
use burn_rbm::{Examples, Model, ModelFile, Output};

use super::model_and_data::ModelAndData;
use crate::console::Console;
use crate::data::unit_names;
use crate::files::{Written, require_extension};
use crate::streaming::write_rows;

#[derive(clap::Args)]
pub(crate) struct Apply {
    /// The file to write: .npy or .csv
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    inputs: ModelAndData,
}

fn names(output: Output, file: &ModelFile) -> Vec<String> {
    match output {
        Output::Reconstruction => unit_names(file),
        Output::FreeEnergy => vec!["free_energy".to_owned()],
        _ => (0..file.model().dims()[1])
            .map(|unit| format!("h{unit}"))
            .collect(),
    }
}

fn require_output(model: &Model, output: Output) -> Result<()> {
    match (model.check_output(output), model) {
        (Err(error), Model::Dbn(_)) => bail!("{error}; --depth 1 takes the lowest"),
        (outcome, _) => Ok(outcome?),
    }
}

impl Apply {
    pub(super) fn run(self, output: Output, device: &Device, console: Console) -> Result<()> {
        require_extension("--out", &self.out, &["npy", "csv"])?;
        self.inputs.prepare_output(&self.out)?;
        let file = self.inputs.model(device)?;
        require_output(file.model(), output)?;
        let input = self.inputs.data(&file, None, console)?;
        let names = names(output, &file);
        write_rows(&self.out, &names, &input, &file, output)?;
        let what = format!("{} × {} values", input.dims()[0], names.len());
        console.result(&Written::new(&self.out, what))
    }
}
