//! What one cell means.

use std::borrow::Cow;

use crate::gaps::GapValue;
use crate::spelling::is_missing;
use crate::spreadsheet::unguarded;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Cell {
    /// Infinite if the text says so, or is beyond the range of `f32`.
    Number(f32, Mark),
    Boolean(bool),
    Missing,
    Text,
}

/// A number's decimal mark.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Mark {
    None,
    Point,
    Comma,
}

impl Cell {
    #[inline]
    pub(super) fn parse(text: &str) -> Self {
        // Pixels and flags are most of what is ever read.
        let digits = text.as_bytes();
        if matches!(digits.len(), 1..=3) && digits.iter().all(u8::is_ascii_digit) {
            let value = digits
                .iter()
                .fold(0, |value, digit| 10 * value + u16::from(digit - b'0'));
            return Self::Number(value.into(), Mark::None);
        }
        Self::parse_any(text)
    }

    fn parse_any(text: &str) -> Self {
        let is_any = |words: [&str; 2]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
        if let Ok(value) = text.parse::<f32>() {
            return match value.is_nan() {
                true if is_missing(text) => Self::Missing,
                // "Nan" is a name.
                true => Self::Text,
                false if text.contains('.') => Self::Number(value, Mark::Point),
                false => Self::Number(value, Mark::None),
            };
        }
        if is_missing(text) {
            Self::Missing
        } else if is_any(["true", "yes"]) {
            Self::Boolean(true)
        } else if is_any(["false", "no"]) {
            Self::Boolean(false)
        } else if let Some(rest) = text
            .strip_prefix('\u{2212}')
            .filter(|rest| !rest.starts_with('\u{2212}'))
        {
            Self::parse_any(&format!("-{rest}"))
        } else {
            with_decimal_point(text)
                .and_then(|text| text.parse().ok())
                .map_or(Self::Text, |value| Self::Number(value, Mark::Comma))
        }
    }

    /// Whether this cell, which is spelled `text`, holds the `gap` value.
    #[inline]
    pub(super) fn is(self, gap: Option<&GapValue>, text: &str) -> bool {
        gap.is_some_and(|gap| match self {
            Self::Number(number, _) => gap.number == Some(number),
            _ => gap.is(text),
        })
    }

    pub(super) fn value(self) -> Option<f32> {
        match self {
            Self::Number(value, _) => Some(value),
            Self::Boolean(value) => Some(value.into()),
            Self::Missing | Self::Text => None,
        }
    }
}

pub(super) fn is_value(text: &str) -> bool {
    Cell::parse(text).value().is_some()
}

/// A truth value, or a number that has no comma, which only a whole table could make sense of.
pub(crate) fn plain_value(text: &str) -> Option<f32> {
    match Cell::parse(text) {
        Cell::Number(_, Mark::Comma) => None,
        cell => cell.value(),
    }
}

pub(super) fn is_text(text: &str) -> bool {
    Cell::parse(text) == Cell::Text
}

/// Whether a word is a gap in another letter case, or a number that is not finite. Among numbers it
/// is that, and among words it is a word.
pub(super) fn is_two_faced(text: &str) -> bool {
    match Cell::parse(text) {
        Cell::Text => is_gap_among_numbers(text),
        Cell::Number(..) => text.starts_with(char::is_alphabetic),
        _ => false,
    }
}

pub(super) fn is_gap_among_numbers(text: &str) -> bool {
    ["na", "n/a", "#n/a", "<na>", "nan", "null"]
        .iter()
        .any(|gap| gap.eq_ignore_ascii_case(text))
}

/// A label or level without what only tables do to it: a decimal comma, or a guard against formulas.
pub(super) fn plain(text: &str) -> Cow<'_, str> {
    match with_decimal_point(text) {
        Some(number) if is_value(text) => number.into(),
        _ => unguarded(text).into(),
    }
}

/// The text with a point in place of its first comma, if that stands between digits.
fn with_decimal_point(text: &str) -> Option<String> {
    let (whole, fraction) = text.split_once(',')?;
    let is_digit = |character: char| character.is_ascii_digit();
    (whole.ends_with(is_digit) && fraction.starts_with(is_digit))
        .then(|| format!("{whole}.{fraction}"))
}
