//! A cell as a value, a level, a label, a weight or an ID.

use super::amounts::{self, Dress};
use super::cell::{self, Cell};
use super::marks::Marks;
use crate::error::{Parsed, Problem, problem, quoted};
use crate::formats::coding::Coding;
use crate::spelling::canonical;
use crate::spreadsheet::unguarded;
use crate::{Hint, Labels, ReadOptions, weights};

/// What the matrix holds for a cell.
#[inline]
pub(super) fn value(
    text: &str,
    [row, column]: [usize; 2],
    coding: &mut Coding,
    marks: &mut Marks,
    place: &dyn Fn(usize) -> String,
) -> Parsed<f32> {
    let cell = match Cell::parse(text) {
        Cell::Text if !coding.is_categorical(column) && cell::is_gap_among_numbers(text) => {
            Cell::Missing
        }
        Cell::Missing if coding.has_level(column, text) => Cell::Text,
        cell => cell,
    };
    note_mark(cell, text, column, marks, place);
    if cell == Cell::Missing {
        return coding
            .gap(row, column)
            .ok_or_else(|| not_a_value(cell, text));
    }
    let code = coding.code(row, column, |coder| coder.code(&cell::plain(text)))?;
    code.or(cell.value().filter(|value| value.is_finite()))
        .ok_or_else(|| not_a_value(cell, text))
}

pub(super) fn weight(
    text: &str,
    column: usize,
    marks: &mut Marks,
    place: &dyn Fn(usize) -> String,
) -> Parsed<f32> {
    note_mark(Cell::parse(text), text, column, marks, place);
    weights::parse(&cell::plain(text))
}

#[inline]
fn note_mark(
    cell: Cell,
    text: &str,
    column: usize,
    marks: &mut Marks,
    place: &dyn Fn(usize) -> String,
) {
    if let Cell::Number(_, mark) = cell {
        marks.note(mark, text, column, || {
            format!("{} at {}", quoted(text), place(column))
        });
    }
}

pub(super) fn label(text: &str) -> Parsed<String> {
    canonical(&cell::plain(text))
}

pub(super) fn add_label(labels: &mut Labels, text: &str, options: &ReadOptions) -> Parsed<()> {
    labels.push(&cell::plain(text), options)
}

pub(super) fn id(text: &str) -> String {
    unguarded(text).to_owned()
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
        _ => match amounts::dress(text) {
            Some(Dress::Thousands) => problem!("{shown} is not a plain number")
                .advise("remove the thousands separators")
                .pass(
                    [Hint::Categorical, Hint::IdColumn, Hint::IGNORED_COLUMNS],
                    "if the column holds codes",
                ),
            Some(Dress::UnitSign) => problem!(
                "{shown} is not a plain number; remove the percent or currency signs and any thousands separators"
            ),
            Some(Dress::Accounting) => problem!(
                "{shown} is not a plain number; write a negative one with a minus in front"
            ),
            None => problem!("{shown} is not a number")
                .advise("correct it")
                .pass([Hint::Categorical], "if the column holds categories")
                .pass(
                    [Hint::LabelColumn, Hint::IdColumn, Hint::IGNORED_COLUMNS],
                    "if it is not data",
                ),
        },
    }
}
