//! The forms that a config file may give a repeated flag in.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, de};

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected text or a number")]
enum Item {
    Text(String),
    Number(f64),
}

impl Item {
    fn into_text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Number(number) => number.to_string(),
        }
    }
}

/// `["entropy=1e-4"]`, `"entropy=1e-4"` or `{ entropy = 1e-4 }`.
pub(super) fn assignments<'de, D: Deserializer<'de>, T: FromStr<Err = String>>(
    source: D,
) -> Result<Vec<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a list such as [\"entropy=1e-4\"]")]
    enum Form {
        List(Vec<String>),
        One(String),
        Table(BTreeMap<String, Item>),
    }
    let texts = match Form::deserialize(source)? {
        Form::List(texts) => texts,
        Form::One(text) => vec![text],
        Form::Table(table) => (table.into_iter())
            .map(|(name, value)| format!("{name}={}", value.into_text()))
            .collect(),
    };
    texts
        .iter()
        .map(|text| text.parse().map_err(de::Error::custom))
        .collect()
}

/// `["colour", 3]` or `"colour,3"`.
pub(crate) fn columns<'de, D: Deserializer<'de>>(
    source: D,
) -> Result<Option<Vec<String>>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a list of columns' names or positions")]
    enum Form {
        List(Vec<Item>),
        One(Item),
    }
    Ok(Some(match Form::deserialize(source)? {
        Form::List(items) => items.into_iter().map(Item::into_text).collect(),
        Form::One(item) => item.into_text().split(',').map(str::to_owned).collect(),
    }))
}
