//! Settings from Python, which come as JSON with the keys of a config file.

use burn_rbm::Backend;
use burn_rbm_workflow::{Error, Result, SettingError};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use toml::Table;

use crate::spelling::Spelling;

/// What `parse` makes of the settings as the text of a config file.
pub(crate) fn config<T>(
    json: &str,
    spelling: &Spelling,
    parse: impl Fn(&str) -> Result<T>,
) -> PyResult<T> {
    let table: Table = serde_json::from_str(json).map_err(invalid)?;
    // One at a time, so that a message can name the setting and not a line.
    for (key, value) in &table {
        let alone = Table::from_iter([(key.clone(), value.clone())]);
        let problem = match parse(&alone.to_string()) {
            Ok(_) => continue,
            Err(Error::Setting(SettingError::Syntax { problem, .. })) => problem,
            Err(Error::Setting(SettingError::UnknownKey { .. })) => {
                "there is no such setting".into()
            }
            Err(other) => other.to_string(),
        };
        let setting = spelling.setting(&key.replace('-', "_"), None);
        return Err(invalid(format!("{setting}: {}", spelling.spell(problem))));
    }
    parse(&table.to_string()).map_err(|error| invalid(spelling.spell(error)))
}

/// A group of settings that has no config file.
pub(crate) fn group<T: DeserializeOwned>(json: &str, spelling: &Spelling) -> PyResult<T> {
    config(json, spelling, |text| {
        toml::from_str(text).map_err(|error: toml::de::Error| {
            let problem = error.message().to_owned();
            SettingError::Syntax { line: 1, problem }.into()
        })
    })
}

/// The backend of a `device`, which is the name of one, or `cpu` or `gpu`.
pub(crate) fn backend(device: &str) -> PyResult<Backend> {
    const GPU: Backend = match cfg!(feature = "cuda") {
        true => Backend::Cuda,
        false => Backend::Wgpu,
    };
    const CPU: Backend = match cfg!(feature = "ndarray") && !cfg!(feature = "flex") {
        true => Backend::NdArray,
        false => Backend::Flex,
    };
    match device {
        "cpu" => Ok(CPU),
        "gpu" => Ok(GPU),
        name => serde_json::from_value(name.into()).map_err(|_| {
            invalid(format!(
                "device must be \"cpu\", \"gpu\", \"flex\", \"ndarray\", \"wgpu\" or \"cuda\", not {name:?}"
            ))
        }),
    }
}

/// Figures for Python, as JSON.
pub(crate) fn json(figures: &impl serde::Serialize) -> PyResult<String> {
    serde_json::to_string(figures).map_err(invalid)
}

fn invalid(message: impl ToString) -> PyErr {
    PyValueError::new_err(message.to_string())
}
