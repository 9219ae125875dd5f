//! The argument of `--every`.

use std::num::NonZeroU32;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::penalty::known_name;

/// The penalties that read no batch. Any other would see only a share of the rows.
const ON_WEIGHTS_ALONE: [&str; 4] = ["group-weight", "lasso", "orthonormal", "weight-decay"];

/// `NAME=K`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Period {
    #[serde(skip)]
    name: &'static str,
    steps: NonZeroU32,
}

impl Period {
    pub(super) fn name(self) -> &'static str {
        self.name
    }

    pub(super) fn steps(self) -> u32 {
        self.steps.get()
    }
}

impl FromStr for Period {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let malformed =
            || format!("{text:?} is not NAME=K with a whole K from 1, such as orthonormal=10");
        let (name, steps) = text.split_once('=').ok_or_else(malformed)?;
        let name = known_name(name)?;
        if !ON_WEIGHTS_ALONE.contains(&name) {
            return Err(format!(
                "{name} depends on the batch; only {} can skip steps",
                ON_WEIGHTS_ALONE.join(", ")
            ));
        }
        let steps = steps.trim().parse().map_err(|_| malformed())?;
        Ok(Self { name, steps })
    }
}

impl TryFrom<String> for Period {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Period> for String {
    fn from(Period { name, steps }: Period) -> Self {
        format!("{name}={steps}")
    }
}
