//! A run's history and its identity, as a checkpoint holds them.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Epoch;
use crate::state::Exact;
use crate::state::State;
use crate::{Error, Result};

/// What a run must have in common with the one that it resumes, each as JSON text.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Identity(BTreeMap<String, String>);

impl Identity {
    /// The fields of a config, but for its length.
    pub(crate) fn of(config: &impl Serialize) -> Self {
        let fields = serde_json::to_value(config).unwrap_or_default();
        let fields = fields
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(name, _)| !["epochs", "most_epochs"].contains(&name.as_str()));
        Self(
            fields
                .map(|(name, value)| (name.clone(), value.to_string()))
                .collect(),
        )
    }

    pub(crate) fn with(mut self, name: &str, value: impl Serialize) -> Self {
        self.0.insert(
            name.to_owned(),
            serde_json::to_string(&value).unwrap_or_default(),
        );
        self
    }

    pub(super) fn save(&self, state: &mut State) {
        state.put("identity", &self.0);
    }

    /// A setting that is newer than the checkpoint is not compared.
    pub(super) fn require_same(&self, state: &State) -> Result<()> {
        for (name, was) in state.get::<BTreeMap<String, String>>("identity")? {
            let is = self.0.get(&name).map_or("unknown", String::as_str);
            if is != was {
                return Err(Error::other_run(&name, was, is));
            }
        }
        Ok(())
    }
}

#[derive(Serialize, Deserialize)]
struct Entry {
    steps: u64,
    microseconds: u64,
    learning_rate: Exact,
    train: Exact,
    validation: Option<Exact>,
    penalties: Vec<(String, Exact)>,
    evaluation: serde_json::Value,
    topography: serde_json::Value,
    swap_rates: Vec<Exact>,
}

pub(super) fn save_history(history: &[Epoch], state: &mut State) {
    let entries = history.iter().map(|epoch| Entry {
        steps: epoch.steps,
        microseconds: epoch.elapsed.as_micros() as u64,
        learning_rate: Exact(epoch.learning_rate),
        train: Exact(epoch.train),
        validation: epoch.validation.map(Exact),
        penalties: (epoch.penalties.iter())
            .map(|(name, value)| (name.clone(), Exact(*value)))
            .collect(),
        evaluation: serde_json::to_value(&epoch.evaluation).unwrap_or_default(),
        topography: serde_json::to_value(&epoch.topography).unwrap_or_default(),
        swap_rates: epoch.swap_rates.iter().copied().map(Exact).collect(),
    });
    state.put("history", Vec::from_iter(entries));
}

pub(super) fn restore_history(state: &State) -> Result<Vec<Epoch>> {
    let epochs =
        (state.get::<Vec<Entry>>("history")?.into_iter().zip(1..)).map(|(entry, number)| Epoch {
            number,
            steps: entry.steps,
            elapsed: Duration::from_micros(entry.microseconds),
            learning_rate: entry.learning_rate.0,
            train: entry.train.0,
            validation: entry.validation.map(|figure| figure.0),
            penalties: (entry.penalties.into_iter())
                .map(|(name, value)| (name, value.0))
                .collect(),
            evaluation: serde_json::from_value(entry.evaluation).unwrap_or_default(),
            topography: serde_json::from_value(entry.topography).unwrap_or_default(),
            swap_rates: entry.swap_rates.iter().map(|rate| rate.0).collect(),
        });
    Ok(epochs.collect())
}
