//! The arguments of the commands that take a model, and one data set.

use std::path::{Path, PathBuf};

use anyhow::Result;
use burn_rbm::ModelFile;
use burn_rbm::burn::tensor::Device;

use crate::console::Console;
use crate::data::{Input, Origin, Reader, RowRange, TableFlags};
use crate::files::{load_model, lowest_layers, model_path, prepare_output};

#[derive(clap::Args)]
pub(super) struct ModelArgument {
    /// A model file, or the folder of a run
    model: PathBuf,
    /// Use only the lowest N layers of a stack or a network
    #[arg(long, value_name = "N")]
    pub(super) depth: Option<usize>,
}

impl ModelArgument {
    pub(super) fn load(&self, device: &Device) -> Result<ModelFile> {
        let file = load_model(&self.model, device)?;
        match self
            .depth
            .filter(|&depth| depth != file.model().widths().len())
        {
            Some(depth) => lowest_layers(&file, depth),
            None => Ok(file),
        }
    }

    /// Refuses an `out` that cannot be written, or would replace the model or the `data`.
    pub(super) fn prepare_output(&self, out: &Path, data: Option<&Origin>) -> Result<()> {
        let model = model_path(&self.model);
        let data = data.and_then(Origin::file);
        prepare_output(out, data.into_iter().chain([model.as_path()]))
    }
}

#[derive(clap::Args)]
pub(super) struct ModelAndData {
    #[command(flatten)]
    model: ModelArgument,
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
        self.model.load(device)
    }

    pub(super) fn data(
        &self,
        model: &ModelFile,
        labels: Option<&Origin>,
        console: Console,
    ) -> Result<Input> {
        let reader = Reader::new(&self.table, console).for_model(model);
        self.read(&reader.with_empty_rows(), model, labels, console)
    }

    /// Like [`data`](Self::data), for a measure over all rows, to which empty ones add nothing.
    pub(super) fn examples(
        &self,
        model: &ModelFile,
        labels: Option<&Origin>,
        console: Console,
    ) -> Result<Input> {
        let reader = Reader::new(&self.table, console).for_model(model);
        self.read(&reader, model, labels, console)
    }

    fn read(
        &self,
        reader: &Reader,
        model: &ModelFile,
        labels: Option<&Origin>,
        console: Console,
    ) -> Result<Input> {
        let input = (reader.input(&self.data, labels, self.rows)?).prepare(model, console)?;
        input.warn_of_shift(model.model(), console)?;
        input.filled(model, console)
    }

    pub(super) fn prepare_output(&self, out: &Path) -> Result<()> {
        self.model.prepare_output(out, Some(&self.data))
    }
}
