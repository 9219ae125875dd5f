//! Numbers that are dressed up for reading, such as `12%`, `$7` and `3,400.50`.

use super::cell::Cell;

const UNIT_SIGNS: &str = "%$€£¥";
const SEPARATORS: &str = ",'’ \u{a0}\u{202f}";

/// What keeps a cell from being a plain number.
pub(super) enum Dress {
    UnitSign,
    Thousands,
    /// A negative number in brackets, or with its minus at the end.
    Accounting,
}

/// `None` unless the text is a number but for its dress.
pub(super) fn dress(text: &str) -> Option<Dress> {
    let is_number = |text: &str| {
        text.contains(|digit: char| digit.is_ascii_digit())
            && matches!(Cell::parse(text), Cell::Number(..))
    };
    let bare = text.replace(
        |sign| UNIT_SIGNS.contains(sign) || SEPARATORS.contains(sign),
        "",
    );
    let whole = text.split(',').next().unwrap_or_default();
    let is_grouped_by_points = has_groups(whole.split('.')) && is_number(&bare.replace('.', ""));
    let debit = (bare.strip_suffix('-')).or_else(|| bare.strip_prefix('(')?.strip_suffix(')'));
    if debit.is_some_and(|debit| debit.contains('.') && is_number(debit)) {
        Some(Dress::Accounting)
    } else if !is_number(&bare) && !is_grouped_by_points {
        None
    } else if text.contains(|sign| UNIT_SIGNS.contains(sign)) {
        Some(Dress::UnitSign)
    } else {
        Some(Dress::Thousands)
    }
}

/// Two neighbouring cells that would be one number with a comma between thousands.
pub(super) fn split_number(cells: &[impl AsRef<str>]) -> Option<String> {
    cells.windows(2).find_map(|pair| {
        let [thousands, rest] = [pair[0].as_ref(), pair[1].as_ref()];
        let units = rest.split('.').next()?;
        has_groups([thousands, units].into_iter()).then(|| format!("{thousands},{rest}"))
    })
}

/// Advice to add to a message about a row with too many cells.
pub(super) fn split_advice(cells: &[impl AsRef<str>]) -> String {
    let advice = |number| format!("; if {number} is one number, remove its thousands separator");
    split_number(cells).map(advice).unwrap_or_default()
}

/// Whether these are up to three digits, and then groups of three.
fn has_groups<'a>(mut parts: impl Iterator<Item = &'a str> + Clone) -> bool {
    let are_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let first = parts
        .next()
        .unwrap_or_default()
        .trim_start_matches(['+', '-']);
    matches!(first.len(), 1..=3)
        && are_digits(first)
        && !first.starts_with('0')
        && parts.clone().next().is_some()
        && parts.all(|part| part.len() == 3 && are_digits(part))
}
