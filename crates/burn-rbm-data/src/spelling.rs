//! The one spelling and the order of labels and levels, and the spellings of a missing value.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use crate::error::{Parsed, problem, quoted};

/// "Yes" and "yes" are two labels or levels, which is seldom meant.
pub(crate) fn case_notice(noun: &str, names: &[String]) -> Option<String> {
    let mut seen = HashMap::new();
    names.iter().find_map(|name| {
        let other = seen.insert(name.to_lowercase(), name)?;
        Some(format!(
            "the {noun} {} and {} differ only in case, and are kept apart",
            quoted(other),
            quoted(name)
        ))
    })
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
    ) || matches!(
        text,
        "\\N" | "-nan" | "+nan" | "-NaN" | "-NAN" | "-nan(ind)"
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
        Ok(number) if number.is_infinite() && is_spelled_infinity(text) => Err(problem!(
            "the {noun} {} is not finite; replace it or remove the row",
            quoted(text)
        )),
        _ if text.is_ascii() && !text.contains('\r') => Ok(text.to_owned()),
        // A no-break space or a detached accent would make a second class that looks like the first.
        _ => Ok(text
            .replace('\u{a0}', " ")
            .replace("\r\n", "\n")
            .nfc()
            .collect()),
    }
}

/// As programs print it. "Infinity" and "INF" may well be names.
fn is_spelled_infinity(text: &str) -> bool {
    matches!(text.trim_start_matches(['+', '-']), "inf" | "Inf")
}
