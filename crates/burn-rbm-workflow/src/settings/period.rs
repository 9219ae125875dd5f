//! How often a penalty is applied.

use std::num::NonZeroU32;
use std::str::FromStr;

use super::penalty::known_name;
use crate::declaration::Named;
use crate::declaration::forms::as_text;
use crate::error::SettingError;

/// The penalties that read no batch. Any other would see only a share of the rows.
const ON_WEIGHTS_ALONE: [&str; 5] = [
    "group-weight",
    "l1b",
    "lasso",
    "orthonormal",
    "weight-decay",
];

/// A penalty that is applied only in every K-th step. As text it is `NAME=K`.
#[derive(Clone, Copy, Debug, derive_more::Display)]
#[display("{name}={steps}")]
pub struct Period {
    name: &'static str,
    steps: NonZeroU32,
}

impl Period {
    /// Only a penalty on the weights alone can skip `steps`.
    pub fn new(name: &str, steps: NonZeroU32) -> Result<Self, SettingError> {
        let name = known_name(name)?;
        let able = &ON_WEIGHTS_ALONE;
        match able.contains(&name) {
            true => Ok(Self { name, steps }),
            false => Err(SettingError::CannotSkipSteps { name, able }),
        }
    }

    pub(super) fn steps(self) -> u32 {
        self.steps.get()
    }
}

impl Named for Period {
    fn name(&self) -> &str {
        self.name
    }
}

as_text!(Period);

impl FromStr for Period {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        let malformed = || {
            SettingError::malformed(text, "NAME=K with a whole K from 1, such as orthonormal=10")
        };
        let (name, steps) = text.split_once('=').ok_or_else(malformed)?;
        Self::new(name, steps.trim().parse().map_err(|_| malformed())?)
    }
}
