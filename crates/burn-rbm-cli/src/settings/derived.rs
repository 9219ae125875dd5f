//! A setting that followed from the data.

use std::fmt;

use toml::Value;

/// It displays as the flag that would set it.
#[derive(Clone, Debug)]
pub(crate) enum Derived {
    Setting {
        key: &'static str,
        value: Value,
    },
    /// One `NAME=VALUE` of a list.
    Assignment {
        key: &'static str,
        name: &'static str,
        value: f64,
    },
}

impl Derived {
    pub(super) fn penalty(name: &'static str, value: f64) -> Self {
        let key = "regularizer";
        Self::Assignment { key, name, value }
    }

    /// The strength, if this is the penalty of that name.
    pub(super) fn strength_of(&self, penalty: &str) -> Option<f64> {
        match *self {
            Self::Assignment { key, name, value } if (key, name) == ("regularizer", penalty) => {
                Some(value)
            }
            _ => None,
        }
    }
}

impl fmt::Display for Derived {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Setting { key, value } => match value {
                Value::Boolean(_) => write!(formatter, "--{key}"),
                Value::String(word) => write!(formatter, "--{key} {word}"),
                number => write!(formatter, "--{key} {number}"),
            },
            Self::Assignment { key, name, value } => write!(formatter, "--{key} {name}={value}"),
        }
    }
}
