//! `rbm transform`, `reconstruct` and `score`: a row out for each row in.

use std::path::PathBuf;

use anyhow::Result;
use burn_rbm::burn::Tensor;
use burn_rbm::burn::tensor::Device;
use burn_rbm::{Examples, ModelFile, Rbm};
use burn_rbm_data::RowWriter;

use super::model_and_data::ModelAndData;
use crate::console::Console;
use crate::files::{Written, require_extension};

/// Rows go through the model about this many values at a time.
const CHUNK_VALUES: usize = 1 << 20;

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
    fn names(self, model: &ModelFile) -> Vec<String> {
        let numbered = |prefix, count| (0..count).map(|index| format!("{prefix}{index}")).collect();
        let [visible, hidden] = model.rbm().dims();
        match self {
            Self::Features => numbered("h", hidden),
            Self::Reconstruction => model
                .column_names()
                .map_or_else(|| numbered("v", visible), <[_]>::to_vec),
            Self::FreeEnergy => vec!["free_energy".to_owned()],
        }
    }

    fn compute(self, rbm: &Rbm, rows: Tensor<2>) -> burn_rbm::Result<Tensor<2>> {
        match self {
            Self::Features => rbm.hidden_probs(rows),
            Self::Reconstruction => rbm.reconstruct(rows),
            Self::FreeEnergy => Ok(rbm.free_energy(rows)?.unsqueeze_dim(1)),
        }
    }
}

impl Apply {
    pub(super) fn run(self, output: Output, device: &Device, console: Console) -> Result<()> {
        require_extension(&self.out, &["npy", "csv"])?;
        self.inputs.protect_from(&self.out)?;
        let (model, input) = self.inputs.load(device, console)?;
        let ([rows, _], [visible, hidden]) = (input.dims(), model.rbm().dims());
        let names = output.names(&model);
        let mut writer = RowWriter::create(&self.out, rows, &names, input.dataset().ids())?;
        let height = (CHUNK_VALUES / visible.max(hidden)).max(16);
        for first in (0..rows).step_by(height) {
            let batch = input.batch(
                &(first..rows.min(first + height)).collect::<Vec<_>>(),
                device,
            )?;
            writer.write(&output.compute(model.rbm(), batch)?.try_into_vec_as()?)?;
        }
        writer.finish()?;
        console.result(&Written::new(
            &self.out,
            format!("{rows} × {} values", names.len()),
        ))
    }
}
