//! A cell as a value, a level, a label or an ID.

use super::cell::{self, Cell};
use super::marks::Marks;
use crate::error::{Parsed, Problem, problem, quoted};
use crate::formats::coding::Coding;
use crate::labels::canonical;
use crate::write::spreadsheet::unguarded;
use crate::{Labels, ReadOptions};

/// What the matrix holds for a cell.
#[inline]
pub(super) fn value(
    text: &str,
    [row, column]: [usize; 2],
    coding: &mut Coding,
    marks: &mut Marks,
    place: &dyn Fn(usize) -> String,
) -> Parsed<f32> {
    let cell = Cell::parse(text);
    if let Cell::Number(_, mark) = cell {
        marks.note(mark, text, || {
            format!("{} at {}", quoted(text), place(column))
        });
    }
    if cell == Cell::Missing {
        return coding
            .gap(row, column)
            .ok_or_else(|| not_a_value(cell, text));
    }
    let code = coding.code(row, column, |coder| {
        coder.code(&cell::plain(single_line(text)?))
    })?;
    code.or(cell.value().filter(|value| value.is_finite()))
        .ok_or_else(|| not_a_value(cell, text))
}

pub(super) fn label(text: &str) -> Parsed<String> {
    canonical(&cell::plain(single_line(text)?))
}

pub(super) fn add_label(labels: &mut Labels, text: &str, options: &ReadOptions) -> Parsed<()> {
    labels.push(&cell::plain(single_line(text)?), options)
}

pub(super) fn id(text: &str) -> Parsed<String> {
    Ok(unguarded(single_line(text)?).to_owned())
}

/// An unclosed quote would otherwise swallow the rows after it unnoticed.
fn single_line(text: &str) -> Parsed<&str> {
    if text.contains(['\r', '\n']) {
        return Err(problem!(
            "{} runs over several lines; close its quote or remove the line break",
            quoted(text)
        ));
    }
    Ok(text)
}

fn not_a_value(cell: Cell, text: &str) -> Problem {
    let shown = quoted(text);
    match cell {
        Cell::Missing if text.is_empty() => {
            problem!("the cell is empty; fill it in or remove the row")
        }
        Cell::Missing => problem!("the value is missing ({shown}); fill it in or remove the row"),
        Cell::Number(..) => {
            problem!("{shown} is not finite as a 32-bit float; replace it or remove the row")
        }
        _ => problem!(
            "{shown} is not a number; correct it, or pass --categorical if the column holds categories, or --label-column, --id-column or --ignore-columns if it is not data"
        ),
    }
}
