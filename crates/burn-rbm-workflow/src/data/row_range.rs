//! A range of rows.

use std::str::FromStr;

use super::Data;
use crate::declaration::forms::as_text;
use crate::error::{DataError, Result, SettingError};

/// `START..END`, counted from 0 and without `END`. Either may be left out.
#[derive(Clone, Copy, Debug, derive_more::Display)]
#[display("{start}..{}", end.map(|end| end.to_string()).unwrap_or_default())]
pub struct RowRange {
    start: usize,
    end: Option<usize>,
}

impl RowRange {
    pub(super) fn within(self, data: &Data, rows: usize) -> Result<std::ops::Range<usize>> {
        let end = self.end.unwrap_or(rows);
        if end > rows || self.start >= end {
            return Err(DataError::RowsPastEnd {
                data: data.to_string(),
                range: self.to_string(),
                rows,
            }
            .into());
        }
        Ok(self.start..end)
    }
}

as_text!(RowRange);

impl FromStr for RowRange {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        let bound = |text: &str| {
            if text.is_empty() {
                Some(None)
            } else {
                text.parse().ok().map(Some)
            }
        };
        text.split_once("..")
            .and_then(|(start, end)| {
                Some(Self {
                    start: bound(start)?.unwrap_or(0),
                    end: bound(end)?,
                })
            })
            .filter(|range| range.end.is_none_or(|end| range.start < end))
            .ok_or_else(|| SettingError::malformed(text, "a range of rows such as 0..1000"))
    }
}

impl From<std::ops::Range<usize>> for RowRange {
    fn from(rows: std::ops::Range<usize>) -> Self {
        Self {
            start: rows.start,
            end: Some(rows.end),
        }
    }
}
