//! Where a run keeps its checkpoints, and what must not have changed when it goes on from one.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use burn_rbm::{Checkpoint, OnDivergence, Team};
use toml::{Table, Value};

use crate::data::Types;
use crate::error::{Result, ResumeError};
use crate::ranks::{Reading, Sharing};

// The names of a checkpoint's notes.
pub(super) const COMMAND: &str = "command";
pub(super) const CONFIG: &str = "config";
/// Present if the model has codings.
pub(super) const CODED: &str = "coded";
/// Present if each rank has read only its share of any large array.
pub(super) const SHARED: &str = "shared";
/// What each layer does if it diverges. A config file does not tell whose choice a rate was.
pub(super) const ON_DIVERGENCE: &str = "on divergence";

/// The keys that may change: they do not bear on the steps taken, or name files whose contents are
/// compared instead.
#[rustfmt::skip]
const FREE: &[&str] = &[
    "epochs", "test", "test-labels", "no-probe", "probe-l2", "task", "pixels",
    "data", "labels", "valid", "valid-labels", "init", "model", "encoding", "index-base",
    "row-weights",
];

/// Where a run saves its state every few seconds and at its end, and whether it goes on from there.
pub struct Checkpoints {
    pub(super) folder: Option<PathBuf>,
    pub(super) past: Option<Checkpoint>,
}

impl Checkpoints {
    /// The run saves nothing.
    pub fn none() -> Self {
        Self {
            folder: None,
            past: None,
        }
    }

    /// The run starts from the beginning, and replaces any checkpoints in this `folder`.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: Some(folder.into()),
            past: None,
        }
    }

    /// The run goes on from the checkpoint in this `folder`. Settings that are left out are as they
    /// were then, and of the others only `epochs` may differ.
    pub fn resume(folder: impl Into<PathBuf>) -> Result<Self> {
        let folder = folder.into();
        let past = Some(Checkpoint::load(Self::path(&folder, 0))?);
        Ok(Self {
            folder: Some(folder),
            past,
        })
    }

    /// The checkpoint of the layer at `index`, or at 0 of a whole model.
    pub fn path(folder: &Path, index: usize) -> PathBuf {
        match index {
            0 => folder.join("checkpoint.safetensors"),
            _ => folder.join(format!("checkpoint-{}.safetensors", index + 1)),
        }
    }

    /// The folder, for messages.
    pub(super) fn shown(&self) -> PathBuf {
        self.folder.clone().unwrap_or_default()
    }

    pub(super) fn past_note(&self, name: &str) -> Option<&str> {
        self.past.as_ref()?.note(name)
    }

    /// How a run with this `team`, if it has one, divides its data. A resumed run reads it as before.
    pub(super) fn sharing(&self, team: Option<&Team>) -> Sharing {
        let is_shared = match &self.past {
            Some(past) => past.note(SHARED).is_some(),
            None => team.is_some(),
        };
        Sharing {
            team: team.cloned().unwrap_or_default(),
            reading: match is_shared {
                true => Reading::OwnShare,
                false => Reading::Whole,
            },
        }
    }

    /// The config file of the run that is resumed, which must be one of this `operation`.
    pub(super) fn past_config(&self, operation: &'static str) -> Result<Option<&str>, ResumeError> {
        let Some(past) = &self.past else {
            return Ok(None);
        };
        let folder = self.shown();
        match (past.note(COMMAND), past.note(CONFIG)) {
            (None, _) => Err(ResumeError::Foreign { folder }),
            (Some(found), _) if found != operation => Err(ResumeError::OtherKind {
                folder,
                found: found.to_owned(),
                expected: operation,
            }),
            (_, None) => Err(ResumeError::NoSettings { folder }),
            (_, config) => Ok(config),
        }
    }

    /// The types of a resumed run whose model has no codings. Release 0.1.0 chose them by other
    /// rules, so they come from the checkpoint.
    pub(super) fn uncoded_types(&self, columns: usize) -> Option<Types> {
        let layer = self.past.as_ref()?.visible_layer()?;
        let types = Types::of_layer(&layer, columns);
        let is_uncoded = self.past_note(CODED).is_none();
        (is_uncoded && types.kinds.len() == columns).then_some(types)
    }

    /// What each layer does if it diverges, from the rates that the user has `given`. It retries
    /// unless it has one, and a resumed run does as it did.
    pub(super) fn on_divergence(&self, given: &[Option<f64>]) -> Vec<OnDivergence> {
        if self.past.is_none() {
            let choose =
                |rate: &Option<f64>| rate.map_or(OnDivergence::Retry, |_| OnDivergence::Fail);
            return given.iter().map(choose).collect();
        }
        let note = self.past_note(ON_DIVERGENCE).unwrap_or_default();
        let mut layers: Vec<OnDivergence> = serde_json::from_str(note).unwrap_or_default();
        layers.resize(given.len(), OnDivergence::Fail);
        layers
    }

    /// Compares two config files as this release writes them: of the past run, and of this one.
    pub(super) fn require_same_settings(&self, past: &str, now: &str) -> Result<(), ResumeError> {
        let [past, now] =
            [past, now].map(|config| flattened("", config.parse().unwrap_or_default()));
        let shown = |value: Option<&Value>| value.map_or("unset".to_owned(), Value::to_string);
        let describe = |key: &String| {
            format!(
                "{key} was {}, and is now {}",
                shown(past.get(key)),
                shown(now.get(key))
            )
        };
        let keys = BTreeSet::from_iter(past.keys().chain(now.keys()));
        let changed = keys
            .into_iter()
            .filter(|key| past.get(*key) != now.get(*key));
        let changes = Vec::from_iter(changed.map(describe));
        if changes.is_empty() {
            return Ok(());
        }
        let folder = self.shown();
        Err(ResumeError::OtherSettings { folder, changes })
    }
}

/// The settings that count, with a layer's as `layer.2.momentum`.
fn flattened(prefix: &str, table: Table) -> BTreeMap<String, Value> {
    let entries = table
        .into_iter()
        .filter(|(key, _)| !FREE.contains(&key.as_str()));
    let entries = entries.flat_map(|(key, value)| match value {
        Value::Table(inner) => flattened(&format!("{prefix}{key}."), inner),
        value => BTreeMap::from([(format!("{prefix}{key}"), value)]),
    });
    entries.collect()
}
