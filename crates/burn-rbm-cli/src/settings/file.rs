//! Reading a config file.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::Table;

use super::source_flags::SourceFlags;
use crate::data::TableFlags;
use crate::failure::wrong_call;

/// What `parse` makes of the file's text, or the default if there is no file.
pub(super) fn read<T: Default>(
    path: Option<&Path>,
    parse: impl Fn(&str) -> Result<T>,
) -> Result<T> {
    let Some(path) = path else {
        return Ok(T::default());
    };
    let text =
        std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    parse(&text).with_context(|| path.display().to_string())
}

/// The flags of `rbm COMMAND`.
pub(super) fn parse<T: Serialize + DeserializeOwned>(text: &str, command: &str) -> Result<T> {
    let located = |error| located(text, &error);
    let table: Table = toml::from_str(text).map_err(located)?;
    // An error inside a flattened struct has no position, so those parts are tried alone first.
    toml::from_str::<TableFlags>(text).map_err(located)?;
    toml::from_str::<SourceFlags>(text).map_err(located)?;
    // serde cannot refuse unknown keys beside a flattened struct; a key that is lost on the way
    // through the struct is one.
    let flags: T = toml::from_str(text).map_err(located)?;
    require_known(&table, &to_table(&flags)?, command)?;
    Ok(flags)
}

/// Any TOML file.
pub(crate) fn read_table(path: &Path) -> Result<Table> {
    read(Some(path), |text| {
        toml::from_str(text).map_err(|error| located(text, &error))
    })
}

fn located(text: &str, error: &toml::de::Error) -> anyhow::Error {
    let before = error.span().and_then(|span| text.get(..span.start));
    let line = before.unwrap_or_default().matches('\n').count() + 1;
    wrong_call!("line {line}: {}", error.message())
}

pub(super) fn require_known(given: &Table, known: &Table, command: &str) -> Result<()> {
    match given.keys().find(|key| !known.contains_key(*key)) {
        Some(key) => Err(wrong_call!(
            "unknown key {key:?}; the keys are the flags of `rbm {command}`, such as batch-size"
        )),
        None => Ok(()),
    }
}

pub(super) fn to_table(flags: &impl Serialize) -> Result<Table> {
    Table::try_from(flags).map_err(|error| wrong_call!("a setting cannot be stored: {error}"))
}

pub(super) fn from_table<T: DeserializeOwned>(table: Table) -> Result<T> {
    (table.try_into()).map_err(|error| wrong_call!("{}", error.message()))
}

/// A run's `config.toml`.
pub(super) fn text(command: &str, settings: &impl Serialize) -> Result<String> {
    let settings = toml::to_string(settings)?;
    Ok(format!(
        "# Repeat this run with: rbm {command} --config config.toml --out DIR\n{settings}"
    ))
}
