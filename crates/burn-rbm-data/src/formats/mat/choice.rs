//! Which variable of a file is meant.

use super::variable::Variable;
use crate::Message;
use crate::error::{Parsed, listed, problem, quoted};

pub(super) fn choose<'a, Entry: AsRef<Variable>>(
    entries: &'a [Entry],
    wanted: Option<&str>,
) -> Parsed<&'a Entry> {
    let catalogue = || listed(entries.iter().map(|entry| entry.as_ref().to_string()));
    match (wanted, entries) {
        (_, []) => Err(problem!("the MAT file holds no variables; save it again")),
        (None, [only]) => Ok(only),
        (None, _) => Err(problem!(
            "it holds several arrays: {}; choose one as FILE:ARRAY",
            catalogue()
        )),
        // Of two with one name, MATLAB loads the last.
        (Some(wanted), _) => (entries.iter())
            .rfind(|entry| entry.as_ref().name == wanted)
            .ok_or_else(|| {
                problem!(
                    "there is no array {}; it holds {}",
                    quoted(wanted),
                    catalogue()
                )
            }),
    }
}

/// The variable to read as data, and a notice if it was chosen from several.
pub(super) fn data<'a, Entry: AsRef<Variable>>(
    entries: &'a [Entry],
    wanted: Option<&str>,
) -> Parsed<(&'a Entry, Option<Message>)> {
    match only_data(entries).filter(|_| wanted.is_none()) {
        Some(only) => {
            let notice = format!("read {}, its only array of real numbers", only.as_ref());
            Ok((only, Some(notice.into())))
        }
        None => Ok((choose(entries, wanted)?, None)),
    }
}

/// The one array of numbers, if the other variables could not be data.
fn only_data<Entry: AsRef<Variable>>(entries: &[Entry]) -> Option<&Entry> {
    let mut numeric = entries
        .iter()
        .filter(|entry| entry.as_ref().holds_numbers());
    // A single number beside a struct is a setting, and the data is in the struct.
    let is_array = |entry: &&Entry| entry.as_ref().shape.iter().any(|&length| length > 1);
    let first = numeric.next().filter(is_array);
    first.filter(|_| entries.len() > 1 && numeric.next().is_none())
}
