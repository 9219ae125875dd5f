//! Class labels, spelled the same way whatever format they came from.

use std::collections::HashSet;

use crate::error::{Parsed, problem, quoted};

/// A label a row, as text. Numbers are canonical: `7`, `7.0` and a byte 7 are all `"7"`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Labels(Vec<String>);

impl Labels {
    /// Takes labels that have been through [`canonical`].
    pub(crate) fn new(labels: Vec<String>) -> Self {
        Self(labels)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The label of a row.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn get(&self, row: usize) -> &str {
        &self.0[row]
    }

    /// The labels in row order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.0.iter().map(String::as_str)
    }

    /// Each label once, sorted: by value if all are numbers.
    pub fn distinct(&self) -> Vec<String> {
        let names: HashSet<&String> = self.0.iter().collect();
        let mut names: Vec<String> = names.into_iter().cloned().collect();
        sort_names(&mut names, |name| name);
        names
    }

    /// The labels of the given rows, in the given order.
    ///
    /// # Panics
    /// If a row is out of range.
    pub fn select(&self, rows: &[usize]) -> Labels {
        Self(rows.iter().map(|&row| self.0[row].clone()).collect())
    }
}

/// Sorts labels or levels: by value if all are numbers, else by code point.
pub(crate) fn sort_names<T>(items: &mut [T], name: impl Fn(&T) -> &str) {
    items.sort_by(|a, b| name(a).cmp(name(b)));
    let number = |item: &T| name(item).parse::<f64>().ok();
    if items.iter().all(|item| number(item).is_some()) {
        // Long integers can be equal as floats.
        let long = |item: &T| name(item).parse::<i128>().ok();
        items.sort_by(|a, b| {
            let [x, y] = [a, b].map(|item| number(item).unwrap_or_default());
            x.total_cmp(&y).then(long(a).cmp(&long(b)))
        });
    }
}

/// Whether this is how R, pandas, SQL or a spreadsheet writes a missing value. Case matters:
/// "Na" is sodium.
pub(crate) fn is_missing(text: &str) -> bool {
    matches!(
        text,
        "" | "NA" | "N/A" | "n/a" | "#N/A" | "<NA>" | "NaN" | "nan" | "NAN" | "NULL" | "null" | "?"
    )
}

pub(crate) fn canonical(text: &str) -> Parsed<String> {
    spelled("label", text)
}

/// The one spelling of a label or a level. Messages call it `noun`.
pub(crate) fn spelled(noun: &str, text: &str) -> Parsed<String> {
    let text = text.trim();
    if is_missing(text) {
        return Err(problem!(
            "the {noun} is missing ({}); fill it in or remove the row",
            quoted(text)
        ));
    }
    // Integers come first, because a float would merge long ones.
    if let Ok(integer) = text.parse::<i128>() {
        return Ok(integer.to_string());
    }
    match text.parse::<f64>() {
        // Adding zero turns −0 into 0.
        Ok(number) if number.abs() < 1e15 => Ok((number + 0.0).to_string()),
        Ok(number) if number.is_infinite() && !text.contains(|c: char| c.is_ascii_digit()) => {
            Err(problem!(
                "the {noun} {} is not finite; replace it or remove the row",
                quoted(text)
            ))
        }
        // A no-break space would make a second class that looks like the first.
        _ => Ok(text.replace('\u{a0}', " ")),
    }
}
