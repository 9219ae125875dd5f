//! The forms that a config file may give a setting in.

use std::collections::BTreeMap;
use std::fmt::Display;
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
pub(crate) fn assignments<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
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
        Form::Table(table) => table
            .into_iter()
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

/// `"colour"` or `3`.
pub(crate) fn column<'de, D: Deserializer<'de>>(source: D) -> Result<Option<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a column's name or position")]
    enum Form {
        Name(String),
        Position(usize),
    }
    Ok(Some(match Form::deserialize(source)? {
        Form::Name(name) => name,
        Form::Position(position) => position.to_string(),
    }))
}

/// `"none"` or `-1`.
pub(crate) fn label<'de, D: Deserializer<'de>>(source: D) -> Result<Option<String>, D::Error> {
    Ok(Some(match toml::Value::deserialize(source)? {
        toml::Value::String(text) => text,
        other => other.to_string(),
    }))
}

/// Has a config file hold a type as its text, by its `Display` and its `FromStr`.
macro_rules! as_text {
    ($name:ty) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                out.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
                let text = String::deserialize(source)?;
                text.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use as_text;
