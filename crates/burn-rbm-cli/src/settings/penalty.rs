//! The argument of `--regularizer`, and the regularizers that it can name.

use std::collections::BTreeMap;
use std::str::FromStr;

use burn_rbm::regularizer::{EntropyConfig, ReconstructionConfig, Regularizer, WeightDecayConfig};
use serde::{Deserialize, Deserializer, Serialize, de};

type Make = fn(f64) -> burn_rbm::Result<Box<dyn Regularizer>>;

const REGULARIZERS: &[(&str, Make)] = &[
    ("entropy", |strength| {
        Ok(Box::new(EntropyConfig::new(strength).init()?))
    }),
    ("reconstruction", |strength| {
        Ok(Box::new(ReconstructionConfig::new(strength).init()?))
    }),
    ("weight-decay", |strength| {
        Ok(Box::new(WeightDecayConfig::new(strength).init()?))
    }),
];

/// `NAME=LAMBDA`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Penalty {
    entry: &'static (&'static str, Make),
    strength: f64,
}

impl Penalty {
    pub(super) fn name(self) -> &'static str {
        self.entry.0
    }

    /// `None` if the strength is zero.
    pub(super) fn init(self) -> burn_rbm::Result<Option<Box<dyn Regularizer>>> {
        (self.strength != 0.0)
            .then(|| (self.entry.1)(self.strength))
            .transpose()
    }

    /// A config file may write `["entropy=1e-4"]`, `"entropy=1e-4"` or `{ entropy = 1e-4 }`.
    pub(super) fn list_or_table<'de, D: Deserializer<'de>>(
        source: D,
    ) -> Result<Vec<Self>, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected a list such as [\"entropy=1e-4\"]")]
        enum Form {
            List(Vec<String>),
            One(String),
            Table(BTreeMap<String, f64>),
        }
        let texts = match Form::deserialize(source)? {
            Form::List(texts) => texts,
            Form::One(text) => vec![text],
            Form::Table(table) => table
                .iter()
                .map(|(name, strength)| format!("{name}={strength}"))
                .collect(),
        };
        texts
            .iter()
            .map(|text| text.parse().map_err(de::Error::custom))
            .collect()
    }
}

impl FromStr for Penalty {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let malformed = || format!("{text:?} is not NAME=LAMBDA, such as entropy=1e-4");
        let (name, strength) = text.split_once('=').ok_or_else(malformed)?;
        let entry = REGULARIZERS
            .iter()
            .find(|(known, _)| *known == name.trim())
            .ok_or_else(|| {
                let known: Vec<_> = REGULARIZERS.iter().map(|(name, _)| *name).collect();
                format!(
                    "there is no regularizer {name:?}; there are {}",
                    known.join(", ")
                )
            })?;
        Ok(Self {
            entry,
            strength: strength.trim().parse().map_err(|_| malformed())?,
        })
    }
}

impl TryFrom<String> for Penalty {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Penalty> for String {
    fn from(penalty: Penalty) -> Self {
        format!("{}={:?}", penalty.name(), penalty.strength)
    }
}
