//! Matching a file's columns to the expected ones by name.

use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use crate::error::{Parsed, listed, problem, quoted};

/// A name without its case, and with its accents and spaces in one form.
pub(crate) fn folded(name: &str) -> String {
    let name = String::from_iter(name.nfc()).to_lowercase();
    Vec::from_iter(name.split_whitespace()).join(" ")
}

/// Where each of `wanted` is in `own`, if it is. A name that is not there as it is spelled matches
/// one that is left over and [`folded`] alike, unless there are several.
fn matches(own: &[String], wanted: &[String]) -> Vec<Option<usize>> {
    let mut unused: HashMap<&String, usize> = own.iter().zip(0..).collect();
    let mut found = Vec::from_iter(wanted.iter().map(|name| unused.remove(name)));
    let mut alike = HashMap::<String, Option<usize>>::new();
    for (name, position) in unused {
        (alike.entry(folded(name)))
            .and_modify(|rival| *rival = None)
            .or_insert(Some(position));
    }
    for (found, name) in found
        .iter_mut()
        .zip(wanted)
        .filter(|(found, _)| found.is_none())
    {
        *found = alike.remove(&folded(name)).flatten();
    }
    found
}

/// The columns of `own` that are left over, if it has all that are `wanted`. A second column of a
/// wanted name is not among them, since either could be meant.
pub(crate) fn unwanted(own: &[String], wanted: &[String]) -> Vec<usize> {
    let Some(used) = Option::<HashSet<usize>>::from_iter(matches(own, wanted)) else {
        return Vec::new();
    };
    let wanted: HashSet<&String> = wanted.iter().collect();
    (0..own.len())
        .filter(|column| !used.contains(column) && !wanted.contains(&own[*column]))
        .collect()
}

/// Where each of `wanted` is in `own`, which must have no others.
pub(crate) fn positions(own: &[String], wanted: &[String]) -> Parsed<Vec<usize>> {
    for names in [own, wanted] {
        let mut seen = HashSet::new();
        if let Some(name) = names.iter().find(|name| !seen.insert(*name)) {
            return Err(problem!(
                "columns cannot be matched by name, because two are called {}; rename one",
                quoted(name)
            ));
        }
    }
    let found = matches(own, wanted);
    let used: HashSet<_> = found.iter().flatten().collect();
    let missing = wanted
        .iter()
        .zip(&found)
        .filter(|(_, found)| found.is_none());
    let extra = own
        .iter()
        .zip(0..)
        .filter(|(_, position)| !used.contains(position));
    let faults = [
        (
            "missing",
            Vec::from_iter(missing.map(|(name, _)| quoted(name))),
        ),
        ("extra", Vec::from_iter(extra.map(|(name, _)| quoted(name)))),
    ];
    let faults = faults.into_iter().filter(|(_, names)| !names.is_empty());
    match Vec::from_iter(faults.map(|(fault, names)| format!("{fault} {}", listed(names))))
        .join("; ")
    {
        faults if faults.is_empty() => Ok(found.into_iter().flatten().collect()),
        faults => Err(problem!("its columns are not the expected ones: {faults}")),
    }
}
