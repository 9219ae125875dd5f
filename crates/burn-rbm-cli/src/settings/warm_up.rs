//! The argument of `--warm-up`.

use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::penalty::known_name;

/// `NAME=EPOCHS`, or `NAME=START..END` in epochs.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Ramp {
    #[serde(skip)]
    name: &'static str,
    start: f64,
    end: f64,
}

impl Ramp {
    pub(super) fn name(self) -> &'static str {
        self.name
    }

    pub(super) fn end(self) -> f64 {
        self.end
    }

    pub(super) fn steps(self, steps_per_epoch: usize) -> Range<u64> {
        let steps = |epochs: f64| (epochs * steps_per_epoch as f64).round() as u64;
        steps(self.start)..steps(self.end)
    }
}

impl FromStr for Ramp {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let malformed = || {
            format!(
                "{text:?} is not NAME=EPOCHS or NAME=START..END, such as entropy=5 or entropy=1..3"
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

impl TryFrom<String> for Ramp {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Ramp> for String {
    fn from(Ramp { name, start, end }: Ramp) -> Self {
        format!("{name}={start}..{end}")
    }
}
