//! A header of several rows, which pandas writes for columns that have several levels.

use std::collections::{HashMap, HashSet};

use super::cell::{self, Cell};
use super::header::are_distinct;
use super::numbering::{self, MOST_HEADER_ROWS, Numbers};
use super::recurrence;
use super::rows::Row;
use crate::error::{Parsed, Problem, problem};
use crate::{Header, Hint, ReadOptions};

/// What the row below a header is.
enum Next {
    Level,
    Doubtful,
    Data,
}

/// Joins any further levels to the `names` of the header `rows[0]`, and counts the header's rows.
pub(super) fn join_levels(
    text: &str,
    names: &mut [String],
    rows: &[Row],
    options: &ReadOptions,
) -> Parsed<usize> {
    if has_level_names(names, &rows[1..]) {
        names[0].clear();
    }
    let corner = names.iter().take_while(|name| name.is_empty()).count();
    let is_guess = options.header == Header::Detect && options.known_names().is_none();
    let mut count = 1;
    while let [row, rest @ ..] = &rows[count..] {
        match judge(names, corner, row, rest) {
            Next::Level if count < MOST_HEADER_ROWS => {
                join(&mut names[corner..], &row.cells[corner..])
            }
            Next::Doubtful if is_guess => return Err(two_headers(text, &rows[count - 1], row)),
            _ => break,
        }
        count += 1;
    }
    // Below several levels, the names of the index have a row of their own.
    let names_index = |row: &Row| {
        let is_gap = |text: &String| Cell::parse(text) == Cell::Missing;
        corner > 0 && cell::is_text(row.get(0)) && row.cells.iter().skip(corner).all(is_gap)
    };
    if count > 1 && rows.get(count).is_some_and(names_index) {
        count += 1;
    }
    // Categorical columns would take a second row of names as one more example.
    let has_new_levels = options.has_categories() && options.known_columns.is_empty();
    if is_guess && has_new_levels && recurrence::starts_with_names(&rows[count..]) {
        return Err(two_headers(text, &rows[count - 1], &rows[count]));
    }
    Ok(count)
}

/// Whether the levels have names of their own, which stand above the index.
fn has_level_names(names: &[String], below: &[Row]) -> bool {
    let first_cells = below.iter().map(|row| row.get(0));
    let named = first_cells
        .clone()
        .take_while(|name| cell::is_text(name))
        .count();
    let index = first_cells.skip(named);
    (1..=MOST_HEADER_ROWS).contains(&named)
        && HashSet::<&String>::from_iter(names).len() < names.len()
        && are_distinct(index.clone())
        && index.clone().all(numbering::is_whole)
}

fn judge(names: &[String], corner: usize, row: &Row, rest: &[Row]) -> Next {
    let Some(labels) = row.cells.get(corner..names.len()) else {
        return Next::Data;
    };
    if rest.is_empty() || labels.is_empty() || labels.iter().any(String::is_empty) {
        return Next::Data;
    }
    let groups = groups(&names[corner..], labels);
    let has_groups = groups.len() < labels.len();
    let are_apart =
        (groups.values()).all(|group| HashSet::<&&str>::from_iter(group).len() == group.len());
    let has_numbers = |row: &Row| {
        row.cells
            .iter()
            .skip(corner)
            .any(|text| cell::is_value(text))
    };
    let are_words = labels.iter().all(|label| cell::is_text(label)) && rest.iter().any(has_numbers);
    let numbers = Numbers::of(row, rest);

    let is_filled = |name: &&str| !name.is_empty();
    let index = (rest.iter().map(|row| row.get(corner.saturating_sub(1))))
        .skip_while(|name| !is_filled(name));
    let has_index = index.clone().next().is_some() && index.clone().all(|name| is_filled(&name));
    let is_level_name = corner == 1
        && has_groups
        && cell::is_text(row.get(0))
        && index.clone().last().is_some_and(numbering::is_whole);
    if corner > 0 && (row.get(0).is_empty() || is_level_name) && has_index {
        return match has_groups || are_words || numbering::counts(index) {
            true => Next::Level,
            false if numbers.are_whole() || numbers.stand_out() => Next::Doubtful,
            false => Next::Data,
        };
    }
    if has_groups && are_apart && are_words {
        return Next::Level;
    }
    let shared = Vec::from_iter(groups.values().filter(|group| group.len() > 1));
    let is_product = shared.len() > 1 && shared.iter().all(|group| *group == shared[0]);
    let is_doubtful = match has_groups {
        true => are_apart && (is_product || numbers.are_unlike()),
        false => numbers.are_whole() && numbers.are_all_far(),
    };
    if is_doubtful {
        Next::Doubtful
    } else {
        Next::Data
    }
}

/// The labels below each name. A merged cell has its name in its first column only.
fn groups<'a>(names: &'a [String], labels: &'a [String]) -> HashMap<&'a str, Vec<&'a str>> {
    let mut groups = HashMap::<_, Vec<_>>::new();
    let mut current = "";
    for (name, label) in names.iter().zip(labels) {
        if !name.is_empty() {
            current = name;
        }
        groups.entry(current).or_default().push(label.as_str());
    }
    groups
}

fn join(names: &mut [String], labels: &[String]) {
    let mut current = String::new();
    for (name, label) in names.iter_mut().zip(labels) {
        if !name.is_empty() {
            current = name.clone();
        }
        *name = format!("{current} {label}");
    }
}

fn two_headers(text: &str, first: &Row, second: &Row) -> Problem {
    let lines = [first, second].map(|row| row.line(text));
    let purpose = format!("if {} is data", second.shown(text));
    problem!("lines {} and {} both look like headers", lines[0], lines[1])
        .advise("remove one")
        .pass([Hint::HEADER], &purpose)
}
