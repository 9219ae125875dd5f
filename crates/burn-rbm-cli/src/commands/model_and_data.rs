//! The arguments of the commands that apply a model to one data set.

use std::path::{Path, PathBuf};

use anyhow::Result;
use burn_rbm::ModelFile;
use burn_rbm::burn::tensor::Device;

use crate::console::Console;
use crate::data::{Input, Origin, Reader, RowRange, TableFlags};
use crate::files::{load_model, model_path, protect_inputs};

#[derive(clap::Args)]
pub(super) struct ModelAndData {
    /// A model file, or the folder of a run
    model: PathBuf,
    /// The data; it is preprocessed as the training data was
    data: Origin,
    /// Use only these rows, counted from 0 and without END
    #[arg(long, value_name = "START..END")]
    rows: Option<RowRange>,
    #[command(flatten)]
    table: TableFlags,
}

impl ModelAndData {
    pub(super) fn model(&self, device: &Device) -> Result<ModelFile> {
        load_model(&self.model, device)
    }

    pub(super) fn data(
        &self,
        model: &ModelFile,
        labels: Option<&Origin>,
        console: Console,
    ) -> Result<Input> {
        let reader = Reader::new(&self.table, console).for_model(model);
        let input = (reader.input(&self.data, labels, self.rows)?).prepare(model, console)?;
        input.warn_of_shift(model.model(), console)?;
        Ok(input)
    }

    pub(super) fn protect_from(&self, out: &Path) -> Result<()> {
        protect_inputs(
            out,
            self.data
                .path()
                .into_iter()
                .chain([model_path(&self.model).as_path()]),
        )
    }
}
