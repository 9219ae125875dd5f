//! Text in CSV that a spreadsheet will not run as a formula.

use std::borrow::Cow;

/// A CSV field: an apostrophe before anything like a formula, and quotes where needed.
pub fn field(text: &str) -> Cow<'_, str> {
    let guard = if is_formula(text) { "'" } else { "" };
    // Semicolons and tabs separate cells in some locales, where they could start a formula.
    if text.contains([',', ';', '\t', '|', '"', '\r', '\n']) {
        format!("\"{guard}{}\"", text.replace('"', "\"\"")).into()
    } else if guard.is_empty() {
        text.into()
    } else {
        format!("{guard}{text}").into()
    }
}

/// Adds a line of such fields.
pub(crate) fn push_line(text: &mut String, cells: impl IntoIterator<Item: AsRef<str>>) {
    for (column, cell) in cells.into_iter().enumerate() {
        text.push_str(if column == 0 { "" } else { "," });
        text.push_str(&field(cell.as_ref()));
    }
    text.push('\n');
}

/// Removes the apostrophe that [`field`] adds.
pub(crate) fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'')
        .filter(|rest| is_formula(rest))
        .unwrap_or(text)
}

fn is_formula(text: &str) -> bool {
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    !is_number
        && text
            .trim_start()
            .trim_start_matches('\'')
            .starts_with(['=', '+', '-', '@'])
}
