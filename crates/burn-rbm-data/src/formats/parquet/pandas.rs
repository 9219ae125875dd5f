//! What pandas notes about a table beside its columns.

use std::collections::HashSet;

use parquet::file::metadata::KeyValue;
use serde_json::Value;

pub(super) struct Notes {
    index: HashSet<String>,
    categorical: HashSet<String>,
}

impl Notes {
    /// They are empty if another program wrote the file.
    pub(super) fn among(metadata: Option<&Vec<KeyValue>>) -> Self {
        let entry = metadata
            .into_iter()
            .flatten()
            .find(|entry| entry.key == "pandas");
        let notes = entry.and_then(|entry| serde_json::from_str(entry.value.as_ref()?).ok());
        let notes: Value = notes.unwrap_or_default();
        let list = |key: &str| notes[key].as_array().into_iter().flatten();
        let name = |name: &Value| name.as_str().map(str::to_owned);
        let categorical = list("columns").filter(|column| column["pandas_type"] == "categorical");
        Self {
            // An index that only counts the rows is described there, and not stored.
            index: list("index_columns").filter_map(name).collect(),
            categorical: categorical
                .filter_map(|column| name(&column["field_name"]))
                .collect(),
        }
    }

    pub(super) fn is_index(&self, name: &str) -> bool {
        self.index.contains(name) || is_made_up(name)
    }

    pub(super) fn is_categorical(&self, name: &str) -> bool {
        self.categorical.contains(name)
    }
}

/// Whether it stands for a level of the index that has no name.
pub(super) fn is_made_up(name: &str) -> bool {
    name.starts_with("__index_level_") && name.ends_with("__")
}
