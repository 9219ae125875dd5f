//! What a setting needs to be a flag.

use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use serde::Serialize;
use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned};
use toml::Value;

/// A setting's doc comment, followed by its default.
pub(crate) fn help(doc: &str, default: impl Serialize) -> String {
    let default = match Value::try_from(default) {
        Ok(Value::String(word)) => word,
        Ok(Value::Float(number)) => number.to_string(),
        Ok(other) => other.to_string(),
        Err(error) => error.to_string(),
    };
    format!("{} [default: {default}]", doc.trim())
}

/// TOML's integers end at 2⁶³.
pub(crate) fn seed() -> RangedU64ValueParser {
    clap::value_parser!(u64).range(..1 << 63)
}

/// For a flag that takes the words which a config file has for an enum's variants.
pub fn word<T: DeserializeOwned + Clone + Send + Sync + 'static>()
-> impl TypedValueParser<Value = T> {
    let parse = |word: &str| T::deserialize(StrDeserializer::<Expected>::new(word));
    let words = parse("").err().map_or(&[][..], |expected| expected.0);
    PossibleValuesParser::new(words).try_map(move |word| parse(&word))
}

/// The words that serde would have taken in place of an unknown one.
#[derive(Debug, thiserror::Error)]
#[error("expected one of {0:?}")]
struct Expected(&'static [&'static str]);

impl de::Error for Expected {
    fn custom<T>(_: T) -> Self {
        Self(&[])
    }

    fn unknown_variant(_: &str, expected: &'static [&'static str]) -> Self {
        Self(expected)
    }
}
