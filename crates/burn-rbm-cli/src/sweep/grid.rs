//! The settings that a sweep chooses among.

use anyhow::Result;
use toml::Value;

use super::config::Config;
use crate::failure::wrong_call;

/// The key that sets the strength of all of a run's penalties at once.
pub(super) const LAMBDA: &str = "lambda";

/// What a value of an axis does to a run.
#[derive(Clone, Debug)]
pub(super) enum Change {
    Settings(Config),
    Lambda(f64),
}

/// One value of one axis.
#[derive(Clone, Debug)]
pub(super) struct Choice {
    pub(super) key: String,
    pub(super) label: String,
    pub(super) change: Change,
}

impl Choice {
    /// `key` is a setting, `lambda`, or an assignment such as `regularizer.entropy`.
    pub(super) fn new(key: &str, value: Value) -> Result<Self> {
        let label = label(&value);
        let change = match (key, key.split_once('.')) {
            (LAMBDA, _) => Change::Lambda(
                value
                    .try_into()
                    .map_err(|_| wrong_call!("{LAMBDA} takes numbers, not {label}"))?,
            ),
            ("out", _) => return Err(wrong_call!("a plan has no key \"out\"; give --out DIR")),
            (_, Some((list, name))) => {
                Change::Settings(Config::of(list, format!("{name}={label}"))?)
            }
            (_, None) => Change::Settings(Config::of(key, value)?),
        };
        Ok(Self {
            key: key.to_owned(),
            label,
            change,
        })
    }
}

/// A value as people write it.
fn label(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Float(number) if *number != 0.0 && number.abs() < 1e-3 => format!("{number:e}"),
        Value::Float(number) => number.to_string(),
        Value::Array(items) if items.is_empty() => "none".to_owned(),
        Value::Array(items) => Vec::from_iter(items.iter().map(label)).join(" "),
        Value::Table(items) => {
            let items = items
                .iter()
                .map(|(name, value)| format!("{name}={}", label(value)));
            Vec::from_iter(items).join(" ")
        }
        other => other.to_string(),
    }
}

/// The values of one key; there is at least one.
#[derive(Clone, Debug)]
pub(super) struct Axis(pub(super) Vec<Choice>);

impl Axis {
    /// The axes of a list, or of a table of lists.
    pub(super) fn all(key: &str, value: Value) -> Result<Vec<Self>> {
        match value {
            Value::Array(values) if !values.is_empty() => {
                let choices = values.into_iter().map(|value| Choice::new(key, value));
                Ok(vec![Self(choices.collect::<Result<_>>()?)])
            }
            Value::Table(lists) => {
                let axes = lists
                    .into_iter()
                    .map(|(name, list)| Self::all(&format!("{key}.{name}"), list));
                Ok(axes.collect::<Result<Vec<_>>>()?.concat())
            }
            _ => Err(wrong_call!("{key} must be a list of one value or more")),
        }
    }

    pub(super) fn key(&self) -> &str {
        &self.0[0].key
    }
}

/// A sweep that is larger is a slip.
pub(super) const MOST_RUNS: usize = 100_000;

pub(super) fn too_many() -> anyhow::Error {
    wrong_call!("the plan has more than {MOST_RUNS} runs; split it, or shorten its lists")
}

/// Every way to take one item of each list. The last list varies fastest.
pub(super) fn product<'a, T>(lists: impl IntoIterator<Item = &'a [T]>) -> Result<Vec<Vec<&'a T>>> {
    lists.into_iter().try_fold(vec![Vec::new()], |ways, list| {
        if ways.len().saturating_mul(list.len()) > MOST_RUNS {
            return Err(too_many());
        }
        let longer = ways
            .iter()
            .flat_map(|way| list.iter().map(|item| [&way[..], &[item]].concat()));
        Ok(longer.collect())
    })
}
