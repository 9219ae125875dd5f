//! A run's checkpoints, and the notes in them that `--resume` goes by.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use burn_rbm::{Checkpoint, OnDivergence};

use super::Folder;
use crate::data::{Input, file_digest};
use crate::files::model_path;

pub(crate) const CHECKPOINT_PERIOD: Duration = Duration::from_secs(2);

pub(super) const COMMAND: &str = "command";
pub(super) const CONFIG: &str = "config";
pub(super) const TRAINING_DATA: &str = "training data";
pub(super) const VALIDATION_DATA: &str = "validation data";
pub(super) const FIRST_MODEL: &str = "starting model";
/// Present if the model has codings.
pub(super) const CODED: &str = "coded";
/// What each layer does if it diverges. A config file does not tell whose choice a rate was.
pub(super) const ON_DIVERGENCE: &str = "on divergence";

/// The commands that train.
#[derive(Clone, Copy)]
pub(crate) enum Trade {
    Train,
    Pretrain,
    Finetune,
}

impl Trade {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Train => "train",
            Self::Pretrain => "pretrain",
            Self::Finetune => "finetune",
        }
    }
}

#[derive(Clone)]
pub(crate) struct Journal {
    path: PathBuf,
    pub(super) notes: BTreeMap<&'static str, String>,
}

impl Journal {
    /// For a run on this data that starts from this `model`, if from any.
    pub(crate) fn new(
        trade: Trade,
        folder: &Folder,
        (train, valid): (&Input, Option<&Input>),
        model: Option<&Path>,
    ) -> Result<Self> {
        let mut notes = BTreeMap::from([
            (COMMAND, trade.name().to_owned()),
            (TRAINING_DATA, train.fingerprint()),
        ]);
        if train.types().codings.is_some() {
            notes.insert(CODED, String::new());
        }
        notes.extend(valid.map(|valid| (VALIDATION_DATA, valid.fingerprint())));
        if let Some(model) = model {
            let digest = file_digest(&model_path(model))?;
            notes.insert(
                FIRST_MODEL,
                digest.map(|byte| format!("{byte:02x}")).concat(),
            );
        }
        Ok(Self {
            path: folder.checkpoint(0),
            notes,
        })
    }

    pub(crate) fn with_config(self, config: &str) -> Self {
        self.with_note(CONFIG, config.to_owned())
    }

    /// Notes what each layer does if it diverges.
    pub(crate) fn with_on_divergence(self, layers: &[OnDivergence]) -> Result<Self> {
        Ok(self.with_note(ON_DIVERGENCE, serde_json::to_string(layers)?))
    }

    pub(crate) fn with_note(mut self, name: &'static str, text: String) -> Self {
        self.notes.insert(name, text);
        self
    }

    /// The same for another file.
    pub(crate) fn at(self, path: PathBuf) -> Self {
        Self { path, ..self }
    }

    pub(crate) fn saver(self) -> impl FnMut(Checkpoint) -> burn_rbm::Result<()> {
        move |checkpoint| {
            let noted = |checkpoint: Checkpoint, (name, text): (&&str, &String)| {
                checkpoint.with_note(*name, text)
            };
            self.notes.iter().fold(checkpoint, noted).save(&self.path)
        }
    }
}
