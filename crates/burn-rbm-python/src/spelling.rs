//! The settings in a message, as a Python user types them.

use std::collections::HashMap;

use burn_rbm_workflow::{Mention, spell};

/// The one parameter for all the settings that list columns of a type.
const COLUMN_TYPES: &str = "column_types";

pub(crate) struct Spelling {
    /// The parameter that an estimator has for each of some settings.
    pub(crate) parameters: HashMap<String, String>,
    /// The parameter that takes a dict of the others.
    pub(crate) others: String,
}

impl Default for Spelling {
    fn default() -> Self {
        Self {
            parameters: HashMap::new(),
            others: "settings".to_owned(),
        }
    }
}

impl Spelling {
    pub(crate) fn spell(&self, message: impl ToString) -> String {
        spell(message, |mention| match mention {
            Mention::Setting { name, value } => self.setting(name, value),
            Mention::Operation("finetune") => "DBNClassifier".to_owned(),
            Mention::Operation("impute") => "RBMImputer".to_owned(),
            Mention::Operation(name @ ("contacts" | "mutations")) => format!("{name}()"),
            Mention::Operation(name) => format!("`rbm {name}`"),
        })
    }

    pub(crate) fn setting(&self, name: &str, value: Option<&str>) -> String {
        let others = &self.others;
        match (self.parameters.get(name), value.map(literal)) {
            (Some(parameter), None) => parameter.clone(),
            (Some(parameter), Some(column)) if parameter == COLUMN_TYPES => {
                format!("{parameter}={{{column}: {name:?}}}")
            }
            (Some(parameter), Some(value)) => format!("{parameter}={value}"),
            (None, None) => format!("{others}[{name:?}]"),
            (None, Some(value)) => format!("{others}={{{name:?}: {value}}}"),
        }
    }
}

fn literal(value: &str) -> String {
    match value.split_once('=') {
        Some((name, value)) => format!("{{{name:?}: {}}}", literal(value)),
        None if value.parse::<f64>().is_ok() => value.to_owned(),
        None => format!("{value:?}"),
    }
}
