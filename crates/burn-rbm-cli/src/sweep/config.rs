//! A config file of `rbm train` that the program puts together itself.

use anyhow::Result;
use burn_rbm_workflow::{Error, SettingError, Settings};
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

/// The keys whose lists of `NAME=VALUE` are merged name by name.
const ASSIGNMENTS: [&str; 3] = ["regularizer", "warm-up", "every"];

/// Every key is known, and equal settings are spelled alike.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Config(Table);

impl Config {
    /// One setting.
    pub(crate) fn of(key: &str, value: impl Into<Value>) -> Result<Self> {
        let given = Table::from_iter([(key.to_owned(), value.into())]);
        let settings = Settings::from_table(given).map_err(|error| match error {
            Error::Setting(SettingError::UnknownKey { .. }) => error.into(),
            error => anyhow::Error::new(error).context(key.to_owned()),
        })?;
        let known = Table::try_from(settings)?;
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
        list.into_iter()
            .flatten()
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

    pub(crate) fn settings(&self) -> Result<Settings> {
        Ok(Settings::from_table(self.0.clone())?)
    }
}
