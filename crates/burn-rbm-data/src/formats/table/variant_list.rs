//! The names of mutants: a list of them, or a column of a table.

use std::cmp::Reverse;

use super::delimiter::Delimiter;
use super::rows::{Row, Rows};
use crate::error::{Parsed, problem, quoted};
use crate::formats::text::line_after;
use crate::sequences::substitutions;
use crate::{Labels, ReadOptions, limits};

/// Tried in order. The first never splits a line, which may be `V29A,K30R`.
const DELIMITERS: [Delimiter; 6] = [
    Delimiter::NONE,
    Delimiter::TAB,
    Delimiter::COMMA,
    Delimiter::SEMICOLON,
    Delimiter::BAR,
    Delimiter::SPACES,
];

/// These choose among several columns of variants.
const USUAL_HEADERS: [&str; 3] = ["mutant", "variant", "mutation"];

pub(in crate::formats) fn variants(text: &str) -> Parsed<Labels> {
    let (delimiter, column) = find_column(text)?;
    let mut rows = Rows::new(text, 0, delimiter);
    let mut names = Labels::default();
    while let Some(row) = rows.next() {
        row.check_quotes(text)?;
        if row.width() == 0 || row.get(0).starts_with('#') {
            continue;
        }
        let line = || line_after(&text[..row.offset]);
        // A whole line may have empty cells around its variant.
        let name = row.get(column).trim_matches([',', ';']);
        if !is_variant(name) {
            if names.is_empty() && !starts_as_variant(name) {
                continue;
            }
            return Err(problem!(
                "line {}: {} is no variant; write it as V29A, V29A:K30R or WT",
                line(),
                quoted(name)
            ));
        }
        names.push(name, &ReadOptions::default())?;
        limits::check_text_rows(names.len())?;
    }
    Ok(names)
}

/// The way to split the lines that gives the most variants in one column, and that column.
fn find_column(text: &str) -> Parsed<(Delimiter, usize)> {
    let trials = DELIMITERS.map(|delimiter| {
        let sample = Rows::new(text, 0, delimiter).sample();
        (delimiter, counts(&sample), sample)
    });
    let most = |counts: &[usize]| counts.iter().copied().max();
    let best = trials
        .iter()
        .min_by_key(|(_, counts, _)| Reverse(most(counts)));
    let (delimiter, counts, sample) = best.unwrap_or(&trials[0]);
    let columns = Vec::from_iter((0..counts.len()).filter(|&column| counts[column] > 0));
    let is_usual = |&&column: &&usize| {
        sample.iter().any(|row| {
            let name = row.get(column).to_lowercase();
            USUAL_HEADERS.contains(&name.trim_end_matches('s'))
        })
    };
    // Unquoted commas within a variant would make its row longer.
    let widths = sample
        .iter()
        .filter(|row| row.cells.iter().any(|cell| is_variant(cell)));
    let widths = Vec::from_iter(widths.map(|row| row.cells.len()));
    let is_even = widths.iter().all(|&width| width == widths[0]);
    match (&columns[..], columns.iter().find(is_usual)) {
        ([], _) => Err(problem!(
            "it has no variants; list one a line, such as V29A or V29A:K30R, or give a table with a column of them"
        )),
        (&[column], _) => Ok((*delimiter, column)),
        (_, Some(&column)) if is_even => Ok((*delimiter, column)),
        _ => Err(problem!(
            "its columns {} and {} both hold variants; join the substitutions of one variant with a colon, and call their column \"mutant\"",
            columns[0] + 1,
            columns[1] + 1
        )),
    }
}

/// The variants in each column. `WT` is left out where others are, since it may describe a row.
fn counts(sample: &[Row]) -> Vec<usize> {
    let width = sample.iter().map(|row| row.cells.len()).max();
    let count = |is_counted: fn(&str) -> bool| {
        let rows = |column| {
            sample
                .iter()
                .filter(|row| is_counted(row.get(column)))
                .count()
        };
        Vec::from_iter((0..width.unwrap_or_default()).map(rows))
    };
    let mutants = count(|cell| substitutions(cell).is_some_and(|all| !all.is_empty()));
    match mutants.iter().any(|&count| count > 0) {
        true => mutants,
        false => count(is_variant),
    }
}

fn is_variant(cell: &str) -> bool {
    substitutions(cell).is_some()
}

/// A slip in the first variant must not pass for a header.
fn starts_as_variant(cell: &str) -> bool {
    match cell.as_bytes() {
        [letter, digit, ..] if letter.is_ascii_alphabetic() => digit.is_ascii_digit(),
        [digit, .., letter] => digit.is_ascii_digit() && letter.is_ascii_uppercase(),
        _ => false,
    }
}
