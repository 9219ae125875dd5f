//! The values that sampling holds.

use std::str::FromStr;

use burn_rbm::{ModelFile, Units};
use serde::{Deserialize, Serialize};

use crate::data::{alphabet_of, levels};
use crate::error::SettingError;

/// A column, by its name or its position from 1, and the value to hold it at. As text it is
/// `COLUMN=VALUE`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fixed(String);

impl FromStr for Fixed {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        match text.contains('=') {
            true => Ok(Self(text.to_owned())),
            false => Err(SettingError::malformed(
                text,
                "COLUMN=VALUE, such as colour=red",
            )),
        }
    }
}

impl Fixed {
    /// The `value` is a number or a level, as it is in the data.
    pub fn new(column: &str, value: impl std::fmt::Display) -> Self {
        Self(format!("{column}={value}"))
    }

    /// Each column that it holds, with the value's text. In a family, letters run on over the sites.
    fn cells(&self, file: &ModelFile) -> Result<Vec<(usize, String)>, SettingError> {
        let (column, text) = self.split(file)?;
        let Some(alphabet) = alphabet_of(file).filter(|_| !text.is_empty()) else {
            return Ok(vec![(column, text.to_owned())]);
        };
        let sites = file.model().input_layer().variables().count();
        if column + text.chars().count() > sites {
            let fix = self.0.clone();
            return Err(SettingError::FixedPastEnd { fix, sites });
        }
        let spelled = |own| {
            alphabet
                .level(own)
                .map_or(own, |level| alphabet.letter(level))
        };
        Ok((column..)
            .zip(text.chars().map(spelled).map(String::from))
            .collect())
    }

    /// The column, and the value's text. A name or a level may itself hold an equals sign.
    fn split(&self, file: &ModelFile) -> Result<(usize, &str), SettingError> {
        let count = levels(file).count();
        let names = file.column_names().unwrap_or_default();
        let column = |name: &str| {
            let position = name
                .parse()
                .ok()
                .filter(|position| (1..=count).contains(position));
            names
                .iter()
                .position(|own| own == name)
                .or(position.map(|position: usize| position - 1))
        };
        let mut splits = self
            .0
            .match_indices('=')
            .map(|(at, _)| (&self.0[..at], &self.0[at + 1..]));
        let found = splits.find_map(|(name, value)| Some((column(name.trim())?, value.trim())));
        found.ok_or_else(|| SettingError::FixedColumn {
            fix: self.0.clone(),
            columns: count,
        })
    }
}

/// A value for each input unit, and NaN for those that are free.
pub(super) fn given_row(fixed: &[Fixed], file: &ModelFile) -> Result<Vec<f32>, SettingError> {
    let layer = file.model().input_layer();
    let variables = Vec::from_iter(layer.variables());
    let levels = Vec::from_iter(levels(file));
    let mut row = vec![f32::NAN; layer.width()];
    let mut cells = Vec::new();
    for each in fixed {
        cells.extend(each.cells(file)?.into_iter().map(|cell| (each, cell)));
    }
    for (each, (column, text)) in cells {
        let text = text.as_str();
        let (units, span) = variables[column].clone();
        let fix = each.0.clone();
        if !row[span.start].is_nan() {
            return Err(SettingError::FixedTwice { fix });
        }
        let [off, on] = file.coding(column).values().unwrap_or([0.0, 1.0]);
        match (&levels[column], number(text)) {
            (Some(levels), _) => {
                let level = position(levels, text).ok_or_else(|| SettingError::FixedLevel {
                    fix,
                    known: levels.clone(),
                })?;
                row[span.clone()].fill(0.0);
                row[span.start + level] = 1.0;
            }
            (None, Some(value)) if units == Units::Gaussian => row[span.start] = value,
            (None, value) if units == Units::Count => {
                let count = value.filter(|value| *value >= 0.0 && value.fract() == 0.0);
                row[span.start] = count.ok_or(SettingError::FixedCount { fix })?;
            }
            (None, value) if let Units::Ordinal(top) = units => {
                let coding = file.coding(column);
                let is_state =
                    |state: &f32| state.fract() == 0.0 && (0.0..=top.into()).contains(state);
                let state = value.map(|value| coding.encode_as(units, value));
                row[span.start] = state.filter(is_state).ok_or(SettingError::FixedGrade {
                    fix,
                    lowest: coding.decode_as(units, 0.0),
                    highest: coding.decode_as(units, top.into()),
                })?;
            }
            (None, Some(value)) if value == off || value == on => {
                row[span.start] = f32::from(value == on);
            }
            _ if units == Units::Gaussian => return Err(SettingError::FixedNumber { fix }),
            _ => return Err(SettingError::FixedState { fix, off, on }),
        }
    }
    Ok(row)
}

/// Where `text` is among the levels or labels `names`.
pub(super) fn position(names: &[String], text: &str) -> Option<usize> {
    let is_same_number =
        |name: &String| name.parse::<f64>().is_ok_and(|own| text.parse() == Ok(own));
    let found = names.iter().position(|name| name == text);
    found.or_else(|| names.iter().position(is_same_number))
}

fn number(text: &str) -> Option<f32> {
    match &*text.to_lowercase() {
        "yes" | "true" => Some(1.0),
        "no" | "false" => Some(0.0),
        text => text.parse().ok().filter(|value: &f32| value.is_finite()),
    }
}
