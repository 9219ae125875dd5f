//! The argument of `--hidden`.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The number of units in each layer, from the lowest up.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Form", into = "Form")]
pub(crate) struct Widths(pub(super) Vec<usize>);

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number of units, or a list of them")]
enum Form {
    One(usize),
    List(Vec<usize>),
    Text(String),
}

impl FromStr for Widths {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let widths = text.split(',').map(|width| width.trim().parse());
        (widths.collect::<Result<_, _>>().map(Self)).map_err(|_| {
            format!("{text:?} is not a number of units, or a list such as 500,500,2000")
        })
    }
}

impl TryFrom<Form> for Widths {
    type Error = String;

    fn try_from(form: Form) -> Result<Self, String> {
        match form {
            Form::One(width) => Ok(Self(vec![width])),
            Form::List(widths) if widths.is_empty() => Err("the list is empty".to_owned()),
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
