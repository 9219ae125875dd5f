//! The warm-up of a penalty.

use std::ops::Range;
use std::str::FromStr;

use super::penalty::known_name;
use crate::declaration::Named;
use crate::declaration::forms::as_text;
use crate::error::SettingError;

/// The epochs over which a penalty rises from 0. As text it is `NAME=EPOCHS`, or `NAME=START..END` in epochs.
#[derive(Clone, Copy, Debug, derive_more::Display)]
#[display("{name}={start}..{end}")]
pub struct Ramp {
    name: &'static str,
    start: f64,
    end: f64,
}

impl Ramp {
    pub(super) fn until(name: &str, end: f64) -> Result<Self, SettingError> {
        Ok(Self {
            name: known_name(name)?,
            start: 0.0,
            end,
        })
    }

    pub(super) fn end(self) -> f64 {
        self.end
    }

    pub(super) fn steps(self, steps_per_epoch: usize) -> Range<u64> {
        let steps = |epochs: f64| (epochs * steps_per_epoch as f64).round() as u64;
        steps(self.start)..steps(self.end)
    }
}

impl Named for Ramp {
    fn name(&self) -> &str {
        self.name
    }
}

as_text!(Ramp);

impl FromStr for Ramp {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        let malformed = || {
            SettingError::malformed(
                text,
                "NAME=EPOCHS or NAME=START..END, such as entropy=5 or entropy=1..3",
            )
        };
        let (name, epochs) = text.split_once('=').ok_or_else(malformed)?;
        let (start, end) = epochs.split_once("..").unwrap_or(("0", epochs));
        match [start, end].map(|text| text.trim().parse::<f64>()) {
            [Ok(start), Ok(end)] if 0.0 <= start && start <= end && end.is_finite() => Ok(Self {
                name: known_name(name)?,
                start,
                end,
            }),
            _ => Err(malformed()),
        }
    }
}
