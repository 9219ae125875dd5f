//! Whether a first row is a header, going by the names and levels that a model knows.

use super::cell;
use super::header::{Verdict, judge_numbers};
use super::rows::Row;
use crate::codes::value_of;
use crate::columns::folded;
use crate::roles::Roles;
use crate::spelling::canonical;
use crate::spreadsheet::unguarded;
use crate::{KnownColumn, ReadOptions};

/// Data does not spell this many names by chance.
const MANY_NAMES: usize = 8;

/// `None` if the model does not settle it.
pub(super) fn judge(first: &Row, rest: &[Row], options: &ReadOptions) -> Option<Verdict> {
    let known = &options.known_columns;
    if known.is_empty() {
        return None;
    }
    let fitting = fitting_cells(first, options);
    let is_data = fitting == Some(known.len());
    let has_words = first.filled().any(cell::is_text);

    let names = options.known_names().unwrap_or_default();
    let mut cells = Vec::from_iter(first.filled().map(unguarded).map(folded));
    cells.sort_unstable();
    let is_present = |name: &String| cells.binary_search(&folded(name)).is_ok();
    if !names.is_empty() && names.iter().all(is_present) {
        return Some(match judge_numbers(first, rest) {
            _ if !is_data || names.len() >= MANY_NAMES => Verdict::Header(None),
            verdict @ Verdict::Header(_) if !has_words => verdict,
            _ => Verdict::Ambiguous,
        });
    }
    if !options.has_categories() {
        return None;
    }
    let has_a_name = names
        .iter()
        .any(|name| cell::is_text(name) && is_present(name));
    // A faulty row that is taken as data is never misread: reading it names its fault.
    match fitting {
        _ if has_a_name && !is_data => Some(Verdict::Header(None)),
        _ if rest.is_empty() => Some(Verdict::Data(None)),
        _ if !has_words => Some(judge_numbers(first, rest)),
        Some(1..) => Some(Verdict::Data(None)),
        Some(0) if known.len() > 1 && !first.has_value() => Some(Verdict::header_because(
            "which holds no level that the model knows",
        )),
        _ => None,
    }
}

/// How many cells the model could take as data, or `None` if the row has another width.
fn fitting_cells(row: &Row, options: &ReadOptions) -> Option<usize> {
    let roles = Roles::find(options, None, row.width()).ok()?;
    let known = &options.known_columns;
    (roles.value_columns().ok()? == known.len()).then(|| {
        let pairs = roles.values().zip(known);
        pairs
            .filter(|&(column, known)| fits(row.get(column), known))
            .count()
    })
}

fn fits(text: &str, known: &KnownColumn) -> bool {
    match &known.levels {
        Some(levels) => canonical(&cell::plain(text))
            .is_ok_and(|value| levels.iter().any(|level| value_of(level) == value)),
        None => cell::is_value(text),
    }
}
