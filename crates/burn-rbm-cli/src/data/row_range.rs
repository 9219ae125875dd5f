//! The argument of `--rows`.

use std::str::FromStr;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

/// `START..END`, counted from 0 and without `END`. Either may be left out.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct RowRange {
    start: usize,
    end: Option<usize>,
}

impl RowRange {
    pub(super) fn within(self, rows: usize) -> Result<std::ops::Range<usize>> {
        let end = self.end.unwrap_or(rows);
        if end > rows || self.start >= end {
            bail!("--rows {} reaches past its {rows} rows", String::from(self));
        }
        Ok(self.start..end)
    }
}

impl FromStr for RowRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bound = |text: &str| {
            if text.is_empty() {
                Some(None)
            } else {
                text.parse().ok().map(Some)
            }
        };
        (text.split_once(".."))
            .and_then(|(start, end)| {
                Some(Self {
                    start: bound(start)?.unwrap_or(0),
                    end: bound(end)?,
                })
            })
            .filter(|range| range.end.is_none_or(|end| range.start < end))
            .ok_or_else(|| format!("{text:?} is not a range of rows such as 0..1000"))
    }
}

impl TryFrom<String> for RowRange {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<RowRange> for String {
    fn from(RowRange { start, end }: RowRange) -> Self {
        format!(
            "{start}..{}",
            end.map(|end| end.to_string()).unwrap_or_default()
        )
    }
}
