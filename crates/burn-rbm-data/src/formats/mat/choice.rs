//! Which variable of a file is meant.

use super::file::Entry;
use crate::error::{Parsed, listed, problem, quoted};

pub(super) fn choose<'a, 'b>(
    entries: &'a [Entry<'b>],
    wanted: Option<&str>,
) -> Parsed<&'a Entry<'b>> {
    let catalogue = || listed(entries.iter().map(|entry| entry.variable.to_string()));
    match (wanted, entries) {
        (_, []) => Err(problem!("the MAT file holds no variables; save it again")),
        (None, [only]) => Ok(only),
        (None, _) => Err(problem!(
            "it holds several arrays: {}; choose one as FILE:ARRAY",
            catalogue()
        )),
        // Of two with one name, MATLAB loads the last.
        (Some(wanted), _) => (entries.iter())
            .rfind(|entry| entry.variable.name == wanted)
            .ok_or_else(|| {
                problem!(
                    "there is no array {}; it holds {}",
                    quoted(wanted),
                    catalogue()
                )
            }),
    }
}

/// The one array of numbers, if the other variables could not be data.
pub(super) fn only_data<'a, 'b>(entries: &'a [Entry<'b>]) -> Option<&'a Entry<'b>> {
    let mut numeric = entries
        .iter()
        .filter(|entry| entry.variable.holds_numbers());
    // A single number beside a struct is a setting, and the data is in the struct.
    let is_array = |entry: &&Entry| entry.variable.shape.iter().any(|&length| length > 1);
    let first = numeric.next().filter(is_array);
    first.filter(|_| entries.len() > 1 && numeric.next().is_none())
}
