//! Loading and saving a model, and reading data for it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use burn_rbm::{Backend, Model, ModelFile};

use crate::data::{Input, Reader, Selection, TableSettings};
use crate::error::Result;
use crate::observer::{Observer, Silent};

/// The model's name in the folder of a run.
pub const MODEL_FILE: &str = "model.safetensors";

/// The model's file, if `path` is the folder of a run, and else `path` itself.
pub fn model_path(path: &Path) -> PathBuf {
    match path.is_dir() {
        true => path.join(MODEL_FILE),
        false => path.to_owned(),
    }
}

/// A model that treats new data as it treated its training data: it finds the columns by their
/// names, codes and scales them, and fills the gaps.
#[derive(Clone, derive_more::Debug)]
pub struct Fitted {
    file: ModelFile,
    backend: Backend,
    table: TableSettings,
    #[debug(skip)]
    observer: Arc<dyn Observer>,
}

impl Fitted {
    /// Reads a model file, or that in the folder of a run.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_on(path, Backend::default())
    }

    /// The same, on another `backend` than the default one.
    pub fn load_on(path: impl AsRef<Path>, backend: Backend) -> Result<Self> {
        let file = ModelFile::load(model_path(path.as_ref()), &backend.device()?)?;
        Ok(Self::new(file, backend))
    }

    /// A model that is in memory already, on a device of this `backend`.
    pub fn new(file: ModelFile, backend: Backend) -> Self {
        Self::observed(file, backend, Arc::new(Silent))
    }

    pub(crate) fn observed(file: ModelFile, backend: Backend, observer: Arc<dyn Observer>) -> Self {
        Self {
            file,
            backend,
            table: TableSettings::default(),
            observer,
        }
    }

    /// Writes the model file, atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Ok(self.file.save(path)?)
    }

    /// Tells this `observer` of its work.
    pub fn with_observer(self, observer: impl Observer + 'static) -> Self {
        Self {
            observer: Arc::new(observer),
            ..self
        }
    }

    /// Says how the data that it is given is laid out, such as which column holds IDs.
    pub fn with_table(self, table: TableSettings) -> Self {
        Self { table, ..self }
    }

    /// Only the lowest layers of a stack or a network.
    pub fn with_depth(self, depth: usize) -> Result<Self> {
        if depth == self.file.model().widths().len() {
            return Ok(self);
        }
        let model = self.file.model().truncated(depth)?;
        Ok(Self {
            file: self.file.with_model(model)?,
            ..self
        })
    }

    /// The parameters, and what is known of the training data.
    pub fn file(&self) -> &ModelFile {
        &self.file
    }

    /// [`file`](Self::file), without the rest.
    pub fn into_file(self) -> ModelFile {
        self.file
    }

    /// Whether its features are probabilities. A network's are not, nor are those of real-valued
    /// hidden units.
    pub fn gives_probabilities(&self) -> bool {
        match self.file.model() {
            Model::Rbm(rbm) => rbm.hidden_units().has_probabilities(),
            Model::Dbn(dbn) => dbn.layers()[dbn.depth() - 1]
                .hidden_units()
                .has_probabilities(),
            Model::ConvStack(stack) => (stack.dense_layers().last())
                .is_none_or(|top| top.hidden_units().has_probabilities()),
            Model::ClassRbm(_) => true,
            _ => false,
        }
    }

    /// Where it computes.
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// The data as the model takes it, with a row for each of its rows, even an empty one.
    pub fn read(&self, data: impl Into<Selection>) -> Result<Input> {
        let input = self.read_with_gaps(self.reader().with_empty_rows(), &data.into())?;
        input.filled(&self.file, self.observer())
    }

    /// The same for a measure over all rows, to which empty ones add nothing.
    pub fn read_examples(&self, data: impl Into<Selection>) -> Result<Input> {
        let input = self.read_with_gaps(self.reader(), &data.into())?;
        input.filled(&self.file, self.observer())
    }

    pub(super) fn read_with_gaps(&self, reader: Reader, data: &Selection) -> Result<Input> {
        let input = reader.input(data)?.prepare(&self.file, self.observer())?;
        input.warn_of_shift(self.file.model(), self.observer())?;
        Ok(input)
    }

    pub(super) fn reader(&self) -> Reader {
        Reader::new(&self.table, &self.observer).for_model(&self.file)
    }

    pub(super) fn with_file(&self, file: ModelFile) -> Self {
        Self {
            file,
            ..self.clone()
        }
    }

    pub(crate) fn observer(&self) -> &dyn Observer {
        &*self.observer
    }
}
