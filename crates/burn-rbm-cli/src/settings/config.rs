//! A config file of `rbm train` that the program puts together itself.

use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::layers::Role;
use super::{Layers, TrainFlags, file};

/// The keys whose lists of `NAME=VALUE` are merged name by name.
const ASSIGNMENTS: [&str; 3] = ["regularizer", "warm-up", "every"];

/// Every key is known, and equal settings are spelled alike.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Config(Table);

impl Config {
    /// One setting.
    pub(crate) fn of(key: &str, value: impl Into<Value>) -> Result<Self> {
        let given = Table::from_iter([(key.to_owned(), value.into())]);
        let flags: TrainFlags = file::from_table(given.clone()).with_context(|| key.to_owned())?;
        let mut known = file::to_table(&flags)?;
        file::require_known(&given, &known, "train")?;
        known.retain(|name, _| name == key);
        Ok(Self::default().under(&Self(known)))
    }

    /// These settings, and `upper`'s where both have one.
    pub(crate) fn under(mut self, upper: &Self) -> Self {
        for (key, value) in &upper.0 {
            if !ASSIGNMENTS.contains(&key.as_str()) {
                self.0.insert(key.clone(), value.clone());
                continue;
            }
            let named = [&self, upper].map(|config| config.assignments(key));
            let named = std::collections::BTreeMap::from_iter(named.into_iter().flatten());
            if !named.is_empty() {
                let list = named.iter().map(|(name, value)| format!("{name}={value}"));
                let list = Vec::from_iter(list);
                self.0.insert(key.clone(), list.into());
            }
        }
        self
    }

    fn assignments(&self, key: &str) -> Vec<(&str, &str)> {
        let list = self.0.get(key).and_then(Value::as_array);
        (list.into_iter().flatten())
            .filter_map(|item| item.as_str()?.split_once('='))
            .collect()
    }

    /// Whether it overrides all that `key`, or `key.name` for an assignment, could set.
    pub(crate) fn fixes(&self, key: &str) -> bool {
        match key.split_once('.') {
            Some((key, name)) => self.assignments(key).iter().any(|(own, _)| *own == name),
            None => self.has(key) && !ASSIGNMENTS.contains(&key),
        }
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    pub(crate) fn without(mut self, key: &str) -> Self {
        self.0.remove(key);
        self
    }

    /// The settings of a run into the folder `out`.
    pub(crate) fn layers(&self, out: &Path) -> Result<Layers> {
        let mut flags: TrainFlags = file::from_table(self.0.clone())?;
        flags.out = Some(out.to_owned());
        Layers::of(vec![flags], Role::Alone).of_one_rbm()
    }
}
