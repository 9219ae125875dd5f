//! `rbm transform`, `reconstruct` and `score`: a row out for each row in.

use std::path::{Path, PathBuf};

use anyhow::Result;
use burn_rbm::burn::Tensor;
use burn_rbm::burn::tensor::Device;
use burn_rbm::{Examples, Model, ModelFile};
use burn_rbm_data::RowWriter;

use super::model_and_data::ModelAndData;
use crate::console::Console;
use crate::data::{Input, unit_names};
use crate::files::{Written, require_extension};

#[derive(clap::Args)]
pub(crate) struct Apply {
    /// The file to write: .npy or .csv
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    inputs: ModelAndData,
}

#[derive(Clone, Copy)]
pub(super) enum Output {
    Features,
    Reconstruction,
    FreeEnergy,
}

impl Output {
    fn names(self, file: &ModelFile) -> Vec<String> {
        match self {
            Self::Features => (0..file.model().dims()[1])
                .map(|unit| format!("h{unit}"))
                .collect(),
            Self::Reconstruction => unit_names(file),
            Self::FreeEnergy => vec!["free_energy".to_owned()],
        }
    }

    fn compute(self, model: &Model, rows: Tensor<2>) -> burn_rbm::Result<Tensor<2>> {
        match self {
            Self::Features => model.hidden_probs(rows),
            Self::Reconstruction => model.reconstruct(rows),
            Self::FreeEnergy => Ok(model.free_energy(rows)?.unsqueeze_dim(1)),
        }
    }
}

impl Apply {
    pub(super) fn run(self, output: Output, device: &Device, console: Console) -> Result<()> {
        require_extension("--out", &self.out, &["npy", "csv"])?;
        self.inputs.protect_from(&self.out)?;
        let file = self.inputs.model(device)?;
        let input = self.inputs.data(&file, None, console)?;
        let (names, model) = (output.names(&file), file.model());
        write_rows(&self.out, &names, &input, model, |rows| {
            output.compute(model, rows)
        })?;
        let what = format!("{} × {} values", input.dims()[0], names.len());
        console.result(&Written::new(&self.out, what))
    }
}

/// Streams what `compute` makes of the rows with the `model` to a file.
pub(super) fn write_rows(
    path: &Path,
    names: &[String],
    input: &Input,
    model: &Model,
    compute: impl Fn(Tensor<2>) -> burn_rbm::Result<Tensor<2>>,
) -> Result<()> {
    let mut writer = RowWriter::create(path, input.dims()[0], names, input.dataset().ids())?;
    for batch in model.batches(input)? {
        writer.write(&compute(batch?)?.try_into_vec_as()?)?;
    }
    Ok(writer.finish()?)
}
