//! The arguments of the commands that take a model, and one data set.

use std::path::{Path, PathBuf};

use anyhow::Result;
use burn_rbm::Backend;
use burn_rbm_workflow::{
    Data, Fitted, Recommender, RowRange, Selection, TableSettings, model_path,
};

use crate::console::Console;
use crate::failure::wrong_call;
use crate::files::prepare_output;

#[derive(clap::Args)]
pub(super) struct ModelArgument {
    /// A model file, or the folder of a run
    model: PathBuf,
    /// Use only the lowest N layers of a stack or a network
    ///
    /// A stack has free energies and a likelihood only at a depth of 1.
    #[arg(long, value_name = "N")]
    pub(super) depth: Option<usize>,
}

impl ModelArgument {
    pub(super) fn load(&self, backend: Backend, console: Console) -> Result<Fitted> {
        let fitted = Fitted::load_on(&self.model, backend)?.with_observer(console);
        Ok(match self.depth {
            Some(depth) => fitted.with_depth(depth)?,
            None => fitted,
        })
    }

    /// Refuses an `out` that cannot be written, or would replace the model or the `data`.
    pub(super) fn prepare_output(&self, out: &Path, data: Option<&Data>) -> Result<()> {
        let model = model_path(&self.model);
        let data = data.and_then(Data::file);
        prepare_output(out, data.into_iter().chain([model.as_path()]))
    }
}

#[derive(clap::Args)]
pub(super) struct ModelAndData {
    #[command(flatten)]
    model: ModelArgument,
    /// The data; it is preprocessed as the training data was
    data: Data,
    /// Use only these rows, counted from 0 and without END
    #[arg(long, value_name = "START..END")]
    rows: Option<RowRange>,
    #[command(flatten)]
    table: TableSettings,
}

impl ModelAndData {
    pub(super) fn model(&self, backend: Backend, console: Console) -> Result<Fitted> {
        Ok(self
            .model
            .load(backend, console)?
            .with_table(self.table.clone()))
    }

    /// The model, if it is one of ratings.
    pub(super) fn recommender(
        &self,
        backend: Backend,
        console: Console,
    ) -> Result<Option<Recommender>> {
        let ModelArgument { model, depth } = &self.model;
        if !Recommender::is_at(model) {
            return Ok(None);
        }
        if depth.is_some() {
            return Err(wrong_call!("--depth does not apply to ratings"));
        }
        let recommender = Recommender::load_on(model, backend)?.with_observer(console);
        Ok(Some(recommender.with_table(self.table.clone())?))
    }

    /// The error for `work` that needs a model of ratings, unless the model cannot even be read.
    pub(super) fn refuse_other_model(
        &self,
        work: &str,
        backend: Backend,
        console: Console,
    ) -> anyhow::Error {
        let model = self.model.model.display();
        self.model(backend, console).err().unwrap_or_else(|| {
            wrong_call!(
                "{work} needs a model from `rbm train --ratings`, and {model} is of another kind"
            )
        })
    }

    pub(super) fn data(&self) -> Selection {
        Selection::new(self.data.clone()).with_rows(self.rows)
    }

    pub(super) fn prepare_output(&self, out: &Path) -> Result<()> {
        self.model.prepare_output(out, Some(&self.data))
    }
}
