//! Config files.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::Table;

use super::Sources;
use crate::data::TableSettings;
use crate::declaration::Group;
use crate::error::{Error, Place, Result, SettingError, Within};

/// What `parse` makes of the file's text.
pub(super) fn read<T>(path: &Path, parse: impl Fn(&str) -> Result<T>) -> Result<T> {
    let text = std::fs::read_to_string(path).map_err(|cause| Error::Read {
        path: path.to_owned(),
        cause,
    })?;
    parse(&text).within(Place::Config(path.to_owned()))
}

/// Any TOML file, with errors like those of a config file.
pub fn read_toml(path: &Path) -> Result<Table> {
    read(path, located)
}

/// The settings of an `operation`.
pub(super) fn parse<T: Group + DeserializeOwned>(text: &str, operation: &'static str) -> Result<T> {
    let table: Table = located(text)?;
    // An error inside a flattened struct has no position, so those parts are tried alone first.
    located::<TableSettings>(text)?;
    located::<Sources>(text)?;
    let settings = located(text)?;
    require_known::<T>(&table, operation)?;
    Ok(settings)
}

fn located<T: DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start));
        let line = before.unwrap_or_default().matches('\n').count() + 1;
        let problem = error.message().to_owned();
        SettingError::Syntax { line, problem }.into()
    })
}

/// serde cannot refuse unknown keys beside a flattened struct.
pub(super) fn require_known<T: Group>(table: &Table, operation: &'static str) -> Result<()> {
    match table.keys().find(|key| !T::has_key(key)).cloned() {
        Some(key) => Err(SettingError::UnknownKey { key, operation }.into()),
        None => Ok(()),
    }
}

/// A run's `config.toml`.
pub(super) fn text(operation: &str, settings: &impl Serialize) -> Result<String> {
    let unstorable = |error: toml::ser::Error| SettingError::Unstorable {
        problem: error.to_string(),
    };
    // Only a table checks that an integer is one of TOML's.
    Table::try_from(settings).map_err(unstorable)?;
    let settings = toml::to_string(settings).map_err(unstorable)?;
    Ok(format!(
        "# Repeat this run with: rbm {operation} --config config.toml --out DIR\n{settings}"
    ))
}

/// The `path`, as it is found from any folder.
pub(super) fn absolute(path: Option<PathBuf>) -> Result<Option<PathBuf>> {
    let absolute =
        |path: PathBuf| std::path::absolute(&path).map_err(|cause| Error::Read { path, cause });
    path.map(absolute).transpose()
}

/// Gives each of these settings its default, if it has no value.
macro_rules! state_defaults {
    ($settings:ident: $($field:ident),*) => {
        $($settings.$field = Some($settings.$field());)*
    };
}
pub(super) use state_defaults;
