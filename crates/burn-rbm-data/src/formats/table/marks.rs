//! Whether the commas and points in a table's numbers can be trusted as decimal marks.

use super::cell::Mark;
use super::delimiter::Delimiter;
use super::rows::Row;
use crate::Hint;
use crate::error::{Parsed, problem};

#[derive(Default)]
pub(super) struct Marks {
    points: Uses,
    commas: Uses,
    /// For each column, the kinds of its numbers that would go with points between thousands.
    columns: Vec<Sizes>,
}

#[derive(Clone, Copy, Default)]
struct Sizes {
    has_hundreds: bool,
    has_points: bool,
}

#[derive(Default)]
struct Uses {
    /// The first number with this mark, and where it is.
    first: Option<String>,
    /// Whether some number shows that the mark does not separate thousands.
    is_decimal: bool,
}

impl Marks {
    #[inline]
    pub(super) fn note(
        &mut self,
        mark: Mark,
        text: &str,
        column: usize,
        describe: impl FnOnce() -> String,
    ) {
        let is_hundreds = mark == Mark::None && text.len() == 3;
        if is_hundreds || mark == Mark::Point {
            if self.columns.len() <= column {
                self.columns.resize(column + 1, Sizes::default());
            }
            self.columns[column].has_hundreds |= is_hundreds;
            self.columns[column].has_points |= !is_hundreds;
        }
        let uses = match mark {
            Mark::None => return,
            Mark::Point => &mut self.points,
            Mark::Comma => &mut self.commas,
        };
        uses.first.get_or_insert_with(describe);
        uses.is_decimal = uses.is_decimal || !could_be_thousands(text);
    }

    /// A notice, if the reading was not the usual one.
    pub(super) fn judge(self, delimiter: Delimiter) -> Parsed<Option<String>> {
        // Semicolons are what spreadsheets use where the comma is the decimal mark.
        let expects_commas = delimiter == Delimiter::SEMICOLON;
        let is_mixed = (self.columns.iter()).any(|sizes| sizes.has_hundreds && sizes.has_points);
        match (self.points.first, self.commas.first) {
            (Some(point), Some(comma)) => Err(problem!(
                "{point} has a point but {comma} has a comma; use one decimal mark, and no thousands separators"
            )),
            (None, Some(comma)) if !self.commas.is_decimal && !expects_commas => Err(problem!(
                "the comma in {comma} could mark decimals or thousands; use decimal points, and no thousands separators"
            )),
            (None, Some(comma)) => Ok(Some(format!("read commas as decimal marks, as in {comma}"))),
            (Some(point), None) if !self.points.is_decimal && expects_commas && is_mixed => {
                Err(problem!(
                    "the point in {point} could mark decimals or thousands; use decimal commas, and no thousands separators"
                ))
            }
            (Some(point), None) if !self.points.is_decimal && expects_commas => Ok(Some(format!(
                "read points as decimal marks, not thousands separators, as in {point}"
            ))),
            (_, None) => Ok(None),
        }
    }
}

/// Fails if two columns of digits show signs of being one column with decimal commas.
pub(super) fn refuse_split_decimals(text: &str, rows: &[Row]) -> Parsed<()> {
    let is_fraction = |digits: &str| digits.len() > 1 && digits.starts_with('0');
    match rows
        .iter()
        .find(|row| row.get(0) == "-0" || is_fraction(row.get(1)))
    {
        Some(row) => Err(problem!(
            "line {} looks like one number with a decimal comma",
            row.line(text)
        )
        .advise("use decimal points")
        .pass([Hint::NO_HEADER], "to read two columns")),
        None => Ok(()),
    }
}

fn could_be_thousands(text: &str) -> bool {
    let digits = text.trim_start_matches(['+', '-', '\u{2212}']);
    digits
        .split_once(['.', ','])
        .is_some_and(|(whole, fraction)| {
            matches!(whole.len(), 1..=3)
                && !whole.starts_with('0')
                && fraction.len() == 3
                && fraction.bytes().all(|byte| byte.is_ascii_digit())
        })
}
