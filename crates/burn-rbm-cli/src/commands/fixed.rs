//! The values that `rbm sample --fix` holds.

use std::str::FromStr;

use anyhow::Result;
use burn_rbm::{ModelFile, Units};

use crate::data::levels;
use crate::failure::wrong_call;

/// `COLUMN=VALUE`.
#[derive(Clone, Debug)]
pub(super) struct Fixed(String);

impl FromStr for Fixed {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.contains('=') {
            true => Ok(Self(text.to_owned())),
            false => Err(format!("{text:?} is not COLUMN=VALUE, such as colour=red")),
        }
    }
}

impl Fixed {
    /// The column, and the value's text. A name or a level may itself hold an equals sign.
    fn split(&self, file: &ModelFile) -> Result<(usize, &str)> {
        let (count, names) = (
            levels(file).count(),
            file.column_names().unwrap_or_default(),
        );
        let column = |name: &str| {
            let position = name
                .parse()
                .ok()
                .filter(|position| (1..=count).contains(position));
            (names.iter().position(|own| own == name))
                .or(position.map(|position: usize| position - 1))
        };
        let mut splits = self
            .0
            .match_indices('=')
            .map(|(at, _)| (&self.0[..at], &self.0[at + 1..]));
        let found = splits.find_map(|(name, value)| Some((column(name.trim())?, value.trim())));
        found.ok_or_else(|| wrong_call!(
            "--fix {}: the model has no such column; give one of its names, or a position from 1 to {count}", self.0
        ))
    }
}

/// A value for each input unit, and NaN for those that are free.
pub(super) fn given_row(fixed: &[Fixed], file: &ModelFile) -> Result<Vec<f32>> {
    let layer = file.model().input_layer();
    let (variables, levels) = (
        Vec::from_iter(layer.variables()),
        Vec::from_iter(levels(file)),
    );
    let mut row = vec![f32::NAN; layer.width()];
    for each in fixed {
        let (column, text) = each.split(file)?;
        let (units, span) = variables[column].clone();
        let wrong = |expected: &str| wrong_call!("--fix {}: the value must be {expected}", each.0);
        if !row[span.start].is_nan() {
            return Err(wrong_call!("--fix {}: that column is fixed twice", each.0));
        }
        let [off, on] = file.coding(column).values().unwrap_or([0.0, 1.0]);
        match (&levels[column], number(text)) {
            (Some(levels), _) => {
                let level = position(levels, text).map_err(|known| wrong(&known))?;
                row[span.clone()].fill(0.0);
                row[span.start + level] = 1.0;
            }
            (None, Some(value)) if units == Units::Gaussian => row[span.start] = value,
            (None, Some(value)) if value == off || value == on => {
                row[span.start] = f32::from(value == on);
            }
            _ if units == Units::Gaussian => return Err(wrong("a finite number")),
            _ => return Err(wrong(&format!("{off} or {on}"))),
        }
    }
    Ok(row)
}

/// Where `text` is among the levels or labels `names`, or else words for what it could be.
pub(super) fn position(names: &[String], text: &str) -> Result<usize, String> {
    const MOST_SHOWN: usize = 12;
    let is_same_number =
        |name: &String| name.parse::<f64>().is_ok_and(|own| text.parse() == Ok(own));
    let found = names.iter().position(|name| name == text);
    found
        .or_else(|| names.iter().position(is_same_number))
        .ok_or_else(|| {
            let shown = Vec::from_iter(
                names
                    .iter()
                    .take(MOST_SHOWN)
                    .map(|name| format!("{name:?}")),
            );
            let more = if names.len() > MOST_SHOWN {
                ", …"
            } else {
                ""
            };
            format!("one of {}{more}", shown.join(", "))
        })
}

fn number(text: &str) -> Option<f32> {
    match &*text.to_lowercase() {
        "yes" | "true" => Some(1.0),
        "no" | "false" => Some(0.0),
        text => text.parse().ok().filter(|value: &f32| value.is_finite()),
    }
}
