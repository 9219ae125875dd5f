//! Saving checkpoints, with the notes that a resumed run goes by.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use burn_rbm::{Checkpoint, OnDivergence, Trainer};

use super::checkpoints::{CODED, COMMAND, Checkpoints, ON_DIVERGENCE, SHARED};
use super::splits::Splits;
use crate::data::file_digest;
use crate::error::{Error, Result, ResumeError};
use crate::fitted::model_path;
use crate::ranks::{Reading, Sharing};

pub(super) const CHECKPOINT_PERIOD: Duration = Duration::from_secs(2);

pub(super) const TRAINING_DATA: &str = "training data";
pub(super) const VALIDATION_DATA: &str = "validation data";
const FIRST_MODEL: &str = "starting model";

pub(super) struct Journal {
    pub(super) checkpoints: Checkpoints,
    /// One for each layer.
    pub(super) on_divergence: Vec<OnDivergence>,
    notes: BTreeMap<&'static str, String>,
}

impl Journal {
    /// For an `operation` on this `data` that starts from this `model`, if from any. The user has
    /// given these `rates`, one for each layer. It refuses other inputs than a resumed run had.
    pub(super) fn new(
        checkpoints: Checkpoints,
        operation: &str,
        data: &Splits,
        model: Option<&Path>,
        rates: &[Option<f64>],
    ) -> Result<Self> {
        let mut journal = Self {
            on_divergence: checkpoints.on_divergence(rates),
            checkpoints,
            notes: BTreeMap::new(),
        };
        let Sharing { team, reading } = &data.train.sharing;
        if journal.checkpoints.folder.is_none() && team.is_alone() {
            return Ok(journal);
        }
        if *reading == Reading::OwnShare {
            journal.note(SHARED, String::new());
        }
        journal.note(COMMAND, operation.to_owned());
        journal.note(
            ON_DIVERGENCE,
            serde_json::json!(journal.on_divergence).to_string(),
        );
        journal.note(TRAINING_DATA, data.train.fingerprint());
        if data.train.types().codings.is_some() {
            journal.note(CODED, String::new());
        }
        if let Some(valid) = &data.valid {
            journal.note(VALIDATION_DATA, valid.fingerprint());
        }
        if let Some(model) = model {
            let digest = file_digest(&model_path(model))?;
            journal.note(
                FIRST_MODEL,
                digest.map(|byte| format!("{byte:02x}")).concat(),
            );
        }
        journal.require_same_inputs()?;
        for input in [TRAINING_DATA, VALIDATION_DATA] {
            team.require_same(input, journal.notes.get(input).cloned())?;
        }
        if team.rank() > 0 {
            journal.checkpoints.folder = None;
        }
        Ok(journal)
    }

    fn require_same_inputs(&self) -> Result<(), ResumeError> {
        let Some(past) = &self.checkpoints.past else {
            return Ok(());
        };
        let differs = |name: &&str| past.note(name) != self.notes.get(name).map(String::as_str);
        match [TRAINING_DATA, VALIDATION_DATA, FIRST_MODEL]
            .into_iter()
            .find(differs)
        {
            Some(input) => Err(ResumeError::OtherInput {
                folder: self.checkpoints.shown(),
                input,
            }),
            None => Ok(()),
        }
    }

    pub(super) fn note(&mut self, name: &'static str, text: String) {
        self.notes.insert(name, text);
    }

    /// Has the `trainer` go on from the `past`, save the checkpoints of the layer at `index` if any are
    /// kept, and end with its last good model if it diverges.
    pub(super) fn keep<'a, M>(
        &self,
        trainer: Trainer<'a, M>,
        index: usize,
        past: Option<Checkpoint>,
    ) -> Result<Trainer<'a, M>> {
        let mut trainer = trainer.keeping_last_good();
        if let Some(past) = past {
            trainer = trainer.resuming(past);
        }
        let Some(folder) = &self.checkpoints.folder else {
            return Ok(trainer);
        };
        let path = Checkpoints::path(folder, index);
        burn_rbm_data::create_folder(folder).map_err(|cause| Error::Folder {
            path: folder.clone(),
            cause,
        })?;
        let notes = self.notes.clone();
        let save = move |mut checkpoint: Checkpoint| {
            for (&name, text) in &notes {
                checkpoint = checkpoint.with_note(name, text);
            }
            checkpoint.save(&path)
        };
        Ok(trainer.with_checkpoints(CHECKPOINT_PERIOD, save))
    }
}
