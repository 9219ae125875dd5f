//! The sizes of hidden layers.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::declaration::IntoValue;
use crate::error::SettingError;

const FORM: &str = "a number of units, or a list such as 500,500,2000";

/// The number of units in each layer, from the lowest up. A setting takes a number or an array for it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Form", into = "Form")]
pub struct Widths(pub Vec<usize>);

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number of units, or a list of them")]
enum Form {
    One(usize),
    List(Vec<usize>),
    Text(String),
}

impl FromStr for Widths {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        let widths = text.split(',').map(|width| width.trim().parse());
        let widths = widths.collect::<Result<_, _>>();
        widths
            .map(Self)
            .map_err(|_| SettingError::malformed(text, FORM))
    }
}

impl TryFrom<Form> for Widths {
    type Error = SettingError;

    fn try_from(form: Form) -> Result<Self, SettingError> {
        match form {
            Form::One(width) => Ok(Self(vec![width])),
            Form::List(widths) if widths.is_empty() => Err(SettingError::EmptyList),
            Form::List(widths) => Ok(Self(widths)),
            Form::Text(text) => text.parse(),
        }
    }
}

impl From<Widths> for Form {
    fn from(Widths(widths): Widths) -> Self {
        match widths[..] {
            [width] => Self::One(width),
            _ => Self::List(widths),
        }
    }
}

impl IntoValue<Widths> for usize {
    fn into_value(self) -> Widths {
        Widths(vec![self])
    }
}

impl<const N: usize> IntoValue<Widths> for [usize; N] {
    fn into_value(self) -> Widths {
        Widths(self.to_vec())
    }
}
