//! Noticing a number that a column of labels or levels spells in two ways.

use std::collections::HashMap;

use super::cell::plain;
use super::fields::label;
use crate::codes::code;
use crate::error::quoted;

/// A column with more spellings than this holds no codes.
const MOST_SPELLINGS: usize = 100_000;

#[derive(Default)]
pub(super) struct Spellings {
    first: HashMap<(usize, String), String>,
    notice: Option<String>,
}

impl Spellings {
    /// Notes a label or a level. Plain integers are passed over: `7` and `7.0` are no surprise.
    pub(super) fn note(&mut self, column: usize, text: &str) {
        let is_plain = !text.contains('.') && (text.len() == 1 || !text.starts_with('0'));
        if is_plain || self.notice.is_some() || self.first.len() >= MOST_SPELLINGS {
            return;
        }
        let Ok(name) = label(text) else { return };
        let first = self
            .first
            .entry((column, name.clone()))
            .or_insert_with(|| text.to_owned());
        if first != text {
            let fate = match code(name.clone(), &plain(first)) == code(name, &plain(text)) {
                true => "count as one; if they are different codes, put a letter before each",
                false => "are taken as two codes; if they are one, spell them alike",
            };
            self.notice = Some(format!(
                "{} and {} in column {} are the same number, and {fate}",
                quoted(first),
                quoted(text),
                column + 1
            ));
        }
    }

    pub(super) fn into_notice(self) -> Option<String> {
        self.notice
    }
}
