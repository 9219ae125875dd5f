//! The run that `--resume` goes on with, and what must not have changed since.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, bail};
use burn_rbm::{Checkpoint, OnDivergence};
use toml::{Table, Value};

use super::journal::{
    CODED, COMMAND, CONFIG, FIRST_MODEL, ON_DIVERGENCE, TRAINING_DATA, VALIDATION_DATA,
};
use super::{Folder, Journal, Trade};
use crate::console::Console;
use crate::data::Types;
use crate::failure::wrong_call;

/// The keys that may change: they do not bear on the steps taken, or name files whose contents are
/// compared instead.
#[rustfmt::skip]
const FREE: &[&str] = &[
    "epochs", "test", "test-labels", "no-probe", "probe-l2", "task", "pixels",
    "data", "labels", "valid", "valid-labels", "init", "model", "encoding", "index-base",
];

#[derive(Clone, Copy, Default, clap::Args)]
pub(crate) struct Resume {
    /// Go on from the checkpoint in DIR; of the settings, only --epochs may change
    #[arg(long)]
    pub(crate) resume: bool,
}

impl Resume {
    /// A run may have been killed before its first checkpoint, and then starts from the beginning.
    pub(crate) fn past(
        self,
        trade: Trade,
        out: Option<&Path>,
        console: Console,
    ) -> Result<Option<Past>> {
        let Some(out) = out.filter(|_| self.resume) else {
            return Ok(None);
        };
        let (folder, shown) = (Folder::resumed(out), out.display().to_string());
        if !folder.checkpoint(0).exists() {
            if Folder::choose(out).is_err() {
                bail!(
                    "{shown} has no checkpoint to resume from; --init starts a new run from its model"
                );
            }
            console.warn(format_args!(
                "{shown} has no checkpoint, so the run starts from the beginning"
            ));
            return Ok(None);
        }
        let checkpoint = Checkpoint::load(folder.checkpoint(0))?;
        match checkpoint.note(COMMAND) {
            Some(command) if command == trade.name() => Ok(Some(Past {
                out: shown,
                checkpoint,
            })),
            Some(command) => Err(wrong_call!(
                "{shown} holds a run of `rbm {command}`, not of `rbm {}`",
                trade.name()
            )),
            None => bail!("the checkpoint in {shown} is not from rbm"),
        }
    }
}

pub(crate) struct Past {
    out: String,
    pub(crate) checkpoint: Checkpoint,
}

impl Past {
    /// Its settings as a config file.
    pub(crate) fn config(&self) -> Result<&str> {
        (self.checkpoint.note(CONFIG))
            .with_context(|| format!("the checkpoint in {} has no settings", self.out))
    }

    /// The types of a run whose model has no codings. Release 0.1.0 chose them by other rules, so
    /// they come from the checkpoint.
    pub(crate) fn uncoded_types(&self, columns: usize) -> Option<Types> {
        let layer = self.checkpoint.visible_layer()?;
        let types = Types::of_layer(&layer, columns);
        let is_uncoded = self.checkpoint.note(CODED).is_none();
        (is_uncoded && types.kinds.len() == columns).then_some(types)
    }

    /// What the layer with this index was to do if it diverged.
    pub(crate) fn on_divergence(&self, layer: usize) -> OnDivergence {
        let note = self.checkpoint.note(ON_DIVERGENCE).unwrap_or_default();
        let layers: Vec<OnDivergence> = serde_json::from_str(note).unwrap_or_default();
        layers.get(layer).copied().unwrap_or(OnDivergence::Fail)
    }

    /// Compares two config files as this release writes them: of its own settings, and of those now.
    pub(crate) fn require_same_settings(&self, own: &str, now: &str) -> Result<()> {
        let [own, now] = [flattened("", own.parse()?), flattened("", now.parse()?)];
        let shown = |value: Option<&Value>| value.map_or("unset".to_owned(), Value::to_string);
        let changed = BTreeSet::from_iter(own.keys().chain(now.keys())).into_iter();
        let changed = (changed.filter(|key| own.get(*key) != now.get(*key))).map(|key| {
            format!(
                "{key} was {}, and is now {}",
                shown(own.get(key)),
                shown(now.get(key))
            )
        });
        match Vec::from_iter(changed).join("; ") {
            changes if changes.is_empty() => Ok(()),
            changes => Err(wrong_call!(
                "cannot resume {} with other settings: {changes}",
                self.out
            )),
        }
    }

    pub(crate) fn require_same_inputs(&self, journal: &Journal) -> Result<()> {
        let differs =
            |name: &&str| self.checkpoint.note(name) != journal.notes.get(name).map(String::as_str);
        match [TRAINING_DATA, VALIDATION_DATA, FIRST_MODEL]
            .into_iter()
            .find(differs)
        {
            Some(name) => bail!(
                "cannot resume {}: the {name} is not the same as before",
                self.out
            ),
            None => Ok(()),
        }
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
