//! Labels and levels such as `1.1` and `1.10`, which are one number but two codes.
//!
//! A code is the canonical text with the zeros that ended its fraction. Those are dropped again
//! unless they tell two codes of a column apart, so `0.50` alone is still `0.5`.

use std::collections::HashMap;

/// The code of a cell that is `written` so, and whose canonical text is `canonical`.
pub(crate) fn code(mut canonical: String, written: &str) -> String {
    let written = written.trim();
    if canonical.contains('.') && canonical != written {
        canonical.push_str(&written[value_of(written).len()..]);
    }
    canonical
}

/// Whether two of these, such as `1.1` and `1.10`, would be one float.
pub(crate) fn has_twins<'a>(mut codes: impl Iterator<Item = &'a str>) -> bool {
    let mut first = HashMap::new();
    codes.any(|code| *first.entry(value_of(code)).or_insert(code) != code)
}

/// The code without the zeros that end its fraction.
pub(crate) fn value_of(code: &str) -> &str {
    let trimmed = code.trim_end_matches('0');
    let are_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let is_fraction = |(whole, fraction): (&str, &str)| {
        are_digits(whole.trim_start_matches(['+', '-']))
            && !fraction.is_empty()
            && are_digits(fraction)
    };
    match trimmed.split_once('.').is_some_and(is_fraction) {
        true => trimmed,
        false => code,
    }
}
